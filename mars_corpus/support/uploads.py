"""Uploading a release or a run, so that neither a takedown nor privacy is undone by the repository's history."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from huggingface_hub import CommitOperation, CommitOperationAdd, CommitOperationDelete, HfApi

from mars_corpus.errors import MarsError
from mars_corpus.support.hub import hub_errors, require_token

FILES_A_COMMIT = 50  # as the Hub's docs advise
NOT_CONTENT = {".gitattributes", "README.md"}
REMEDY = "Check the connection, and that your token may write there. The same command goes on where this one stopped."
REPLACE = "Pass --replace-history (replace_history=True) to delete that history for good, or choose a new name."


@dataclass(frozen=True)
class Upload:
    name: str
    kind: str  # dataset or model
    files: Mapping[str, Path]
    marker: str  # the JSON file that marks a repository as ours, and says what it holds
    content: Sequence[str]  # patterns of our other files; earlier ones that match are removed
    named_by_hash: str = ""  # the pattern of those whose name changes with their content
    tag: str | None = None
    # Given the marker that the repository holds now, the reason why its history must not stay, if there is one.
    objection_to_history: Callable[[dict[str, Any]], str] = lambda _: ""

    def send(self, private: bool, replace_history: bool) -> str:
        """Returns the repository's address."""
        require_token()
        api = HfApi()
        where: dict[str, Any] = {"repo_id": self.name, "repo_type": self.kind}
        with hub_errors(f"upload to {self.name}", REMEDY):
            address = api.create_repo(private=private, exist_ok=True, **where)
            found = api.dataset_info(self.name) if self.kind == "dataset" else api.model_info(self.name)
            present = {sibling.rfilename for sibling in found.siblings or ()}
            if private and not found.private:
                raise MarsError(f"{self.name} is public. Publish with --public (private=False), or make it private.")
            earlier = self._earlier_marker(api, present)
            goes_public = bool(found.private) and not private
            if not replace_history:
                self._refuse_history(api, earlier, goes_public)

            # The marker says whom the history holds, so it changes only once the history is gone.
            if replace_history and present - NOT_CONTENT:
                present = self._erase_history(api, present)
            commit = self._commit(api, present)
            if self.tag:
                api.create_tag(tag=self.tag, revision=commit, exist_ok=True, **where)
            if goes_public:
                api.update_repo_settings(private=False, **where)
        return str(address)

    def _earlier_marker(self, api: HfApi, present: set[str]) -> dict[str, Any] | None:
        """Refuses a repository that is not ours. Without a marker, it may hold the first batches of an upload."""
        if self.marker in present:
            stored = Path(api.hf_hub_download(self.name, self.marker, repo_type=self.kind)).read_bytes()
            if b'"format": "m-ars ' in stored:
                return json.loads(stored)
        elif all(fnmatch(path, self.named_by_hash) for path in present - NOT_CONTENT):
            return None
        raise MarsError(f"{self.name} holds something that M-ARS did not upload. Choose another name.")

    def _refuse_history(self, api: HfApi, earlier: dict[str, Any] | None, goes_public: bool) -> None:
        if earlier and (objection := self.objection_to_history(earlier)):
            raise MarsError(f"{objection}, and the history and tags of {self.name} would still hold them. {REPLACE}")
        if goes_public:
            for commit in api.list_repo_commits(self.name, repo_type=self.kind):
                if commit.title.lower() != "initial commit" and not (self.tag and self.tag in commit.title):
                    raise MarsError(
                        f"{self.name} is private, and its history holds other uploads, which would become public too. "
                        f"{REPLACE}"
                    )

    def _erase_history(self, api: HfApi, present: set[str]) -> set[str]:
        """Returns the files that are left. Each step can be repeated, so a rerun finishes an interrupted one."""
        where: dict[str, Any] = {"repo_id": self.name, "repo_type": self.kind}
        ours = self._ours(present) - {self.marker}
        if ours:
            api.create_commit(operations=map(CommitOperationDelete, sorted(ours)), commit_message="Clear", **where)
        refs = api.list_repo_refs(**where)
        for tag in refs.tags:
            api.delete_tag(tag=tag.name, **where)
        for branch in refs.branches:
            if branch.name != "main":
                api.delete_branch(branch=branch.name, **where)
        api.super_squash_history(commit_message="initial commit", **where)
        if stored := [file for file in api.list_lfs_files(**where) if self._ours({file.filename})]:
            api.permanently_delete_lfs_files(lfs_files=stored, **where)
        return present - ours

    def _commit(self, api: HfApi, present: set[str]) -> str:
        """Files that are named by their hash go first, in batches. The last commit switches from old to new."""
        hashed = [path for path in self.files if fnmatch(path, self.named_by_hash)]
        due = [path for path in hashed if path not in present]
        batches = [due[start : start + FILES_A_COMMIT] for start in range(0, len(due), FILES_A_COMMIT)] or [[]]
        batches[-1] += [path for path in self.files if path not in hashed]
        for number, paths in enumerate(batches, 1):
            operations: list[CommitOperation] = [CommitOperationAdd(path, self.files[path]) for path in paths]
            if number == len(batches):
                operations += map(CommitOperationDelete, sorted(self._ours(present) - self.files.keys()))
            message = f"Upload {self.tag or self.kind}, part {number} of {len(batches)}"
            commit = api.create_commit(self.name, operations, commit_message=message, repo_type=self.kind)
        return commit.oid

    def _ours(self, paths: set[str]) -> set[str]:
        return {path for path in paths if any(fnmatch(path, pattern) for pattern in self.content)}
