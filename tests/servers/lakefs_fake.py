"""A fake of the part of lakeFS's REST API that an export reads. Its objects are in a real S3 server."""

import base64
import hashlib
import re
import uuid
from dataclasses import dataclass
from typing import Any

from fake_server import FakeServer, Reply, Request
from s3_server import S3Server

PAGE = 3


@dataclass
class Commit:
    about: dict[str, Any]
    keys: dict[str, str]  # Where each path's object is in the bucket.


class FakeLakefs(FakeServer):
    """One repository, named `repo`."""

    def __init__(self, s3: S3Server) -> None:
        super().__init__()
        self.s3, self.prefix = s3, f"repositories/{uuid.uuid4().hex}"
        self.namespace = f"s3://{s3.bucket}/{self.prefix}"
        self.refs: dict[str, Commit] = {}
        self.stored: set[str] = set()
        self.environment = s3.environment | {
            "LAKECTL_SERVER_ENDPOINT_URL": self.endpoint,
            "LAKECTL_CREDENTIALS_ACCESS_KEY_ID": "id",
            "LAKECTL_CREDENTIALS_SECRET_ACCESS_KEY": "secret",
        }

    def commit(self, branch: str, files: dict[str, bytes]) -> str:
        """`files` is the whole content of the new commit."""
        keys = {}
        for path, data in files.items():
            keys[path] = key = f"{self.prefix}/data/a b+%/{hashlib.sha256(path.encode() + data).hexdigest()}"
            if key not in self.stored:
                self.s3.put(key, data)
                self.stored.add(key)
        parents = [self.refs[branch].about] if branch in self.refs else []
        name = hashlib.sha256(uuid.uuid4().bytes).hexdigest()
        about = {"id": name, "parents": [parent["id"] for parent in parents], "creation_date": 1_780_000_000}
        about |= {"generation": 1 + sum(parent["generation"] for parent in parents)}
        about |= {"committer": "tests", "message": "", "meta_range_id": name}
        self.refs[branch] = self.refs[name] = Commit(about, keys)
        return name

    def answer(self, request: Request) -> Reply:
        if request.headers.get("authorization") != "Basic " + base64.b64encode(b"id:secret").decode():
            return Reply(401, {"message": "error authenticating request"})
        try:
            return Reply(200, self._get(request.path.removeprefix("/api/v1/repositories/"), request.query))
        except KeyError:
            return Reply(404, {"message": "not found"})

    def _get(self, path: str, query: dict[str, str]) -> Any:
        if path == "repo":
            return {"id": "repo", "creation_date": 0, "default_branch": "main", "storage_namespace": self.namespace}
        if match := re.fullmatch("repo/commits/([^/]+)", path):
            return self.refs[match[1]].about
        if match := re.fullmatch("repo/refs/([^/]+)/objects", path):
            return self.s3.get(self.refs[match[1]].keys[query["path"]])
        if match := re.fullmatch("repo/refs/([^/]+)/objects/ls", path):
            keys = self.refs[match[1]].keys
            about = {"checksum": "", "mtime": 0}
            return _page({p: about | {"physical_address": f"s3://{self.s3.bucket}/{keys[p]}"} for p in keys}, query)
        if match := re.fullmatch("repo/refs/([^/]+)/diff/([^/]+)", path):
            left, right = (self.refs[ref].keys for ref in match.groups())
            return _page({p: {"type": "changed"} for p in left | right if left.get(p) != right.get(p)}, query)
        raise KeyError(path)


def _page(objects: dict[str, dict[str, Any]], query: dict[str, str]) -> dict[str, Any]:
    paths = sorted(p for p in objects if p.startswith(query.get("prefix", "")) and p > query.get("after", ""))
    shown = paths[: min(PAGE, int(query.get("amount", PAGE)))]
    more = len(shown) < len(paths)
    return {
        "results": [{"path": path, "path_type": "object"} | objects[path] for path in shown],
        "pagination": {
            "has_more": more,
            "next_offset": shown[-1] if more else "",
            "results": len(shown),
            "max_per_page": PAGE,
        },
    }
