"""Records what sdk_tap.py writes as it reads a REST service on loopback."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from fake_server import FakeServer, Reply
from harness import ROOT

IDS_PER_PARENT = 100  # A child's id starts with its parent's.


def source(edition, accounts=6, boards=4, children=2, drafts=0, events=10_005):
    """The ids by stream. Each edition has lost the first row of the one before, and gained another."""
    board_ids = range(edition, edition + boards)
    child_ids = [board * IDS_PER_PARENT + edition + n for board in board_ids for n in range(children)]
    counts = {"accounts": accounts, "boards": boards, "drafts": drafts, "events": events}
    ids = {stream: list(range(edition, edition + count)) for stream, count in counts.items()}
    return ids | {"cards": child_ids, "comments": child_ids}


class BoardsService(FakeServer):
    """Every last page is more than a tenth of its stream: with less missing, a sync counts as finished."""

    def serve(self, edition, ids, failing_request):
        self.edition, self.ids, self.failing_request = edition, ids, failing_request
        self.requests.clear()

    def answer(self, request):
        if len(self.requests) - 1 == self.failing_request:
            return Reply(401, {"error": "the token has expired"})
        stream, *board = request.path[1:].split("/")
        ids = [number for number in self.ids[stream] if not board or number // IDS_PER_PARENT == int(board[0])]
        page, size = int(request.query["page"]), 4000 if stream == "events" else 2
        items = [{"id": number, "edition": self.edition} for number in ids[page * size : (page + 1) * size]]
        return Reply(200, {"items": items, "next_page": page + 1 if (page + 1) * size < len(ids) else None})


@dataclass
class Sync:
    path: Path
    edition: int
    ids: dict[str, list[int]]  # At the source.
    requests: list[str]

    def last_state(self):
        states = [line for line in self.path.read_bytes().splitlines() if b'"STATE"' in line]
        return json.loads(states[-1])["value"]


class SdkTap:
    def __init__(self, folder):
        self.folder, self.service, self.started_at = folder, BoardsService(), 1_748_736_000
        words = [ROOT / "build/venv/sdk/bin/python", Path(__file__).with_name("sdk_tap.py")]
        environment = os.environ | {"NO_PROXY": "127.0.0.1"}
        self.process = subprocess.Popen(
            words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, text=True
        )

    def sync(self, edition, state=None, failing_request=None, **counts):
        """Each is an hour after the last."""
        self.started_at += 3600
        ids, path = source(edition, **counts), self.folder / f"{self.started_at}.singer"
        self.service.serve(edition, ids, failing_request)
        order = {"url": self.service.endpoint, "started_at": self.started_at, "state": state, "output": str(path)}
        print(json.dumps(order), file=self.process.stdin, flush=True)
        assert self.process.stdout.readline() == ("finished\n" if failing_request is None else "failed\n")
        return Sync(path, edition, ids, [request.target for request in self.service.requests])

    def close(self):
        self.process.communicate()
        self.service.close()
