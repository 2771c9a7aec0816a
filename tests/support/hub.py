"""A stand-in for the Hugging Face Hub: the routes that huggingface_hub and datasets call, with Git LFS."""

import base64
import hashlib
import json
import os
import re
from dataclasses import dataclass, field
from urllib.parse import parse_qs, unquote, urlsplit

from tests.support.server import Server

WRITER, READER = "hf_writer", "hf_reader"
DATE = "2020-01-01T00:00:00.000Z"


@dataclass
class Repository:
    private: bool
    commits: dict = field(default_factory=dict)
    titles: dict = field(default_factory=dict)
    refs: dict = field(default_factory=dict)
    large_files: dict = field(default_factory=dict)  # each one's path, by its hash; they outlive their commits

    def commit(self, files, title="initial commit"):
        self.refs["main"] = sha = hashlib.sha1(repr((len(self.commits), files)).encode()).hexdigest()
        self.commits[sha], self.titles[sha] = files, title
        return sha

    def squash(self):
        """Tags keep their commits alive."""
        files, tagged = self.files, {sha for ref, sha in self.refs.items() if ref != "main"}
        self.commits, self.titles = {sha: self.commits[sha] for sha in tagged}, {}
        self.commit(files)

    @property
    def files(self):
        return self.commits[self.refs["main"]]


class Hub(Server):
    def __init__(self):
        super().__init__()
        self.repositories, self.blobs, self.requests = {}, {}, 0
        self.failure = lambda path: None  # gives an answer in place of the right one, or None

    def environment(self, home, token=WRITER):
        """For a process: the libraries read these when they are imported."""
        return os.environ | {"HF_ENDPOINT": self.url, "HF_HOME": str(home), "HF_TOKEN": token}

    def respond(self, request):
        self.requests += 1
        address = urlsplit(request.path)
        path, token = unquote(address.path), request.headers.get("Authorization", "").removeprefix("Bearer ")
        writes = request.command in ("POST", "PUT", "DELETE") and not re.search("/paths-info/|^/lfs/", path)
        if failure := self.failure(path):
            answer = failure
        elif writes and token != WRITER:
            answer = 403, {"error": "Forbidden"}
        elif path.startswith("/lfs/"):
            self.blobs[path[5:]], answer = request.body, (200, {})
        elif path == "/api/validate-yaml":
            answer = 200, {}
        elif path == "/api/repos/create":
            answer = self.create(json.loads(request.body))
        else:
            answer = self.in_repository(request, path, token, parse_qs(address.query))
        status, body, *headers = answer
        request.send(status, body if isinstance(body, bytes) else json.dumps(body).encode(), *headers)

    def create(self, asked):
        kind, name = asked.get("type") or "model", f"{asked['organization']}/{asked['name']}"
        url = {"url": f"{self.url}/{'datasets/' * (kind == 'dataset')}{name}"}
        if (kind, name) in self.repositories:
            return 409, url
        self.repositories[kind, name] = Repository(asked.get("private") or asked.get("visibility") == "private")
        self.repositories[kind, name].commit({".gitattributes": b""})
        return 200, url

    def in_repository(self, request, path, token, query):
        match = re.fullmatch(
            r"(?:/api)?(?:/(dataset|model)s)?/([^/]+/[^/]+?)(?:\.git)?(?:/([\w-]+)(?:/([^/]+)/?(.*))?)?", path
        )
        kind, name, action, revision, inner = match.groups() if match else [None] * 5
        repository = self.repositories.get((kind or "model", name))
        if not repository or (repository.private and token not in (WRITER, READER)):
            return 404, {"error": "Repository not found"}, {"X-Error-Code": "RepoNotFound"}
        sha = repository.refs.get(revision or "main", revision)
        files = repository.commits.get(sha, {})
        match action:
            case None | "revision":
                siblings = [{"rfilename": file} for file in files]
                return 200, {"id": name, "sha": sha, "private": repository.private, "siblings": siblings}
            case "resolve" if inner in files:
                return 200, files[inner], {"X-Repo-Commit": sha, "ETag": f'"{hashlib.sha1(files[inner]).hexdigest()}"'}
            case "tree" if not inner or any(file.startswith(f"{inner}/") for file in files):
                deep = query.get("recursive", [""])[0].lower() == "true"
                below = [one for one in _entries(files) if one["path"].startswith(inner and f"{inner}/")]
                return 200, [one for one in below if deep or one["path"].rpartition("/")[0] == inner]
            case "paths-info":
                return 200, [one for one in _entries(files) if one["path"] in parse_qs(request.body.decode())["paths"]]
            case "refs":
                tags = [
                    {"name": ref, "ref": ref, "targetCommit": to}
                    for ref, to in repository.refs.items()
                    if ref != "main"
                ]
                return 200, {"branches": [], "converts": [], "tags": tags}
            case "commits":
                blank = {"authors": [], "date": DATE, "message": ""}
                return 200, [blank | {"id": sha, "title": title} for sha, title in reversed(repository.titles.items())]
            case "super-squash":
                repository.squash()
                return 200, {}
            case "tag" if request.command == "DELETE":
                del repository.refs[revision]
                return 200, {}
            case "lfs-files" if revision == "batch":
                for oid in json.loads(request.body)["deletions"]["sha"]:
                    del repository.large_files[oid], self.blobs[oid]
                return 200, {}
            case "lfs-files":
                stored = repository.large_files.items()
                return 200, [
                    {"fileOid": oid, "oid": oid, "filename": file, "pushedAt": DATE, "size": 1} for oid, file in stored
                ]
            case "preupload" | "info" | "commit" | "tag" | "settings":
                return self.change(repository, action, sha, request.body, name)
        return 404, {"error": "Entry not found"}, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": sha}

    def change(self, repository, action, sha, body, name):
        asked, *operations = map(json.loads, body.splitlines())
        if action == "preupload":
            modes = {
                one["path"]: "regular" if one["path"].endswith((".md", ".json")) else "lfs" for one in asked["files"]
            }
            return 200, {
                "files": [{"path": path, "uploadMode": mode, "shouldIgnore": False} for path, mode in modes.items()]
            }
        if action == "info":
            uploads = [
                one | {"actions": {"upload": {"href": f"{self.url}/lfs/{one['oid']}"}}} for one in asked["objects"]
            ]
            return 200, {"transfer": "basic", "objects": uploads}
        if action == "tag":
            return 200 if repository.refs.setdefault(asked["tag"], sha) == sha else 409, {}
        if action == "settings":
            repository.private = asked.get("private") or asked.get("visibility") == "private"
            return 200, {}
        files = dict(repository.files)
        for operation in operations:
            value = operation["value"]
            if operation["key"] == "deletedFile":
                del files[value["path"]]
            elif "oid" in value:
                files[value["path"]], repository.large_files[value["oid"]] = self.blobs[value["oid"]], value["path"]
            else:
                files[value["path"]] = base64.b64decode(value["content"])
        sha = repository.commit(files, asked["value"]["summary"])
        return 200, {"commitOid": sha, "commitUrl": f"{self.url}/{name}/commit/{sha}"}


def _entries(files):
    folders = {file.rpartition("/")[0] for file in files} - {""}
    return [
        *({"type": "directory", "path": folder, "oid": "0" * 40} for folder in folders),
        *(
            {"type": "file", "path": file, "size": len(data), "oid": hashlib.sha1(data).hexdigest()}
            for file, data in files.items()
        ),
    ]
