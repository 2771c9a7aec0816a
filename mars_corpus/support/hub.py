"""Talking to the Hugging Face Hub, with its failures put in plain words."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from huggingface_hub import (
    CommitOperation,
    CommitOperationAdd,
    CommitOperationDelete,
    HfApi,
    get_token,
    snapshot_download,
)
from huggingface_hub.errors import HFValidationError
from huggingface_hub.utils import tqdm

from mars_corpus.errors import MarsError


class _SlowOnly(tqdm):
    """A progress bar that stays away when everything is in the cache."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs | {"delay": 2})


@contextmanager
def hub_errors(action: str, remedy: str) -> Iterator[None]:
    """Turn whatever the Hub's client raises, its HTTP library's errors included, into one line."""
    try:
        yield
    except Exception as error:
        if not isinstance(error, OSError | HFValidationError) and not type(error).__module__.startswith("http"):
            raise
        status = getattr(getattr(error, "response", None), "status_code", None)
        cause = f"the Hub answered {status}" if status else str(error).partition("\n")[0].rstrip(". ")
        raise MarsError(f"Could not {action}: {cause}. {remedy}") from error


def download(name: str, kind: str, patterns: Sequence[str], remedy: str, revision: str | None = None) -> Path:
    """The cached folder of a Hub repository (`kind` is dataset or model), with the files that match `patterns`."""
    with hub_errors(f"download {name}", remedy):
        return Path(
            snapshot_download(
                name, repo_type=kind, revision=revision, allow_patterns=list(patterns), tqdm_class=_SlowOnly
            )
        )


def require_token() -> None:
    if not get_token():
        raise MarsError("Uploading needs a Hugging Face token. Run `hf auth login`, or set HF_TOKEN.")


def upload(
    name: str, kind: str, files: Mapping[str, Path], ours: Sequence[str], private: bool, tag: str | None = None
) -> str:
    """Put `files` into a repository in one commit, which also removes earlier files that match the patterns `ours`.

    The first of those names the JSON file that marks a repository as ours. Returns the repository's address.
    """
    require_token()
    api = HfApi()
    with hub_errors(f"upload to {name}", f"Check the connection, and that your token may write to {name}."):
        address = api.create_repo(name, repo_type=kind, private=private, exist_ok=True)
        found = api.dataset_info(name) if kind == "dataset" else api.model_info(name)
        present = {sibling.rfilename for sibling in found.siblings or ()} - {".gitattributes"}
        if private and not found.private:
            raise MarsError(f"{name} is public. Publish with --public (private=False), or make it private first.")
        if present - {"README.md"} and not _made_by_us(api, name, kind, ours[0], present):
            raise MarsError(f"{name} holds something that M-ARS did not upload. Choose another name.")
        if (
            found.private
            and not private
            and {ref.name for ref in api.list_repo_refs(name, repo_type=kind).tags} - {tag}
        ):
            raise MarsError(
                f"{name} is private, and its history holds other releases, which would become public too. "
                "Publish under a new name, or make it public in its settings first."
            )
        stale = sorted(path for path in present - set(files) if any(fnmatch(path, pattern) for pattern in ours))
        operations: list[CommitOperation] = [
            *(CommitOperationAdd(*pair) for pair in files.items()),
            *map(CommitOperationDelete, stale),
        ]
        commit = api.create_commit(name, operations, commit_message=f"Upload {tag or kind}", repo_type=kind)
        if tag:
            api.create_tag(name, tag=tag, revision=commit.oid, repo_type=kind, exist_ok=True)
        if found.private and not private:
            api.update_repo_settings(name, private=False, repo_type=kind)
    return str(address)


def _made_by_us(api: HfApi, name: str, kind: str, marker: str, present: set[str]) -> bool:
    return (
        marker in present
        and b'"format": "m-ars ' in Path(api.hf_hub_download(name, marker, repo_type=kind)).read_bytes()
    )
