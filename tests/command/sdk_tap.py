"""A tap on the Meltano SDK, for build/venv/sdk. Starting Python is slow, so one process runs many syncs.

Each line of stdin asks for one: `{"url", "started_at", "state", "output"}`. Its messages go to the file `output`, and a
line on stdout then says whether it `finished` or `failed`.
"""

import contextlib
import json
import sys

from singer_sdk import RESTStream, Tap
from singer_sdk.exceptions import FatalAPIError

SCHEMA = {"type": "object", "properties": {name: {"type": "integer"} for name in ("id", "edition", "board")}}


class Resource(RESTStream):
    primary_keys = ("id",)
    records_jsonpath = "$.items[*]"
    next_page_token_jsonpath = "$.next_page"
    schema = SCHEMA

    @property
    def url_base(self):
        return self.config["url"]

    def get_url_params(self, context, next_page_token):
        return {"page": next_page_token or 0}


class Accounts(Resource):
    name, path = "accounts", "/accounts"


class Boards(Resource):
    name, path = "boards", "/boards"

    def get_child_context(self, record, context):
        return {"board": record["id"]}


class Cards(Resource):
    name, path, parent_stream_type = "cards", "/cards/{board}", Boards


class Comments(Resource):
    name, path, parent_stream_type = "comments", "/comments/{board}", Boards


class Drafts(Resource):
    name, path = "drafts", "/drafts"


class Events(Resource):
    name, path = "events", "/events"


class BoardsTap(Tap):
    name = "tap-boards"

    # The SDK makes the version from this, in whole seconds, and these syncs are closer together than that.
    @property
    def initialized_at(self):
        return self.config["started_at"] * 1000

    def discover_streams(self):
        return [stream(self) for stream in (Accounts, Boards, Cards, Comments, Drafts, Events)]


def sync(url, started_at, state, output):
    config = {"url": url, "started_at": started_at, "emit_activate_version_messages": True}
    with open(output, "w") as messages, contextlib.redirect_stdout(messages):
        try:
            BoardsTap(config=config, state=state).sync_all()
        except FatalAPIError:
            return "failed"
    return "finished"


if __name__ == "__main__":
    for line in sys.stdin:
        print(sync(**json.loads(line)), flush=True)
