"""The Delta output with a real S3 server and a real Unity Catalog."""

import os
import random
import subprocess
import time
import uuid
from pathlib import Path

import pytest
from exporting import ids
from fake_server import Reply
from harness import SPLIT, execute, lines


@pytest.fixture
def root(s3):
    return f"s3://{s3.bucket}/{uuid.uuid4().hex} é"


def stored_ids(s3, root, *tables):
    options = s3.environment | {"AWS_ALLOW_HTTP": "true"}
    return sorted(n for table in tables for n in ids(f"{root}/{table}", storage_options=options))


def write_events(name, first, end):
    Path(name).write_bytes(
        lines(*({"id": n, "tenant": n % 2, "messageId": str(n), "type": "page"} for n in range(first, end)))
    )


@pytest.mark.parametrize("mode", ["append", "upsert"])
def test_killed_and_simultaneous_loads_into_s3(lake, s3, root, mode):
    rng = random.Random(mode)
    environment = os.environ | s3.environment
    write_events("a", 0, 30_000)
    write_events("b", 30_000, 60_000)
    options = {"stages": [SPLIT], "path": root, "mode": mode, "commit_interval_ms": 0}
    for _ in range(5):
        with subprocess.Popen(lake.command("a", "--chunk-size", 9000, **options), env=environment) as load:
            time.sleep(rng.uniform(0.05, 0.25))
            load.kill()
    commands = [lake.command(name, "--chunk-size", 9000, **options) for name in "aab"]
    assert [load.wait() for load in [subprocess.Popen(words, env=environment) for words in commands]] == [0, 0, 0]
    assert stored_ids(s3, root, "0_events", "1_events") == list(range(60_000))


def test_a_commit_whose_reply_is_lost_is_not_made_twice(lake, s3, s3_relay, root):
    lost = []

    def lose_reply(request):
        if request.method == "PUT" and request.target.endswith("0.json") and not lost:
            lost.append(s3_relay.answer(request).status)
            return Reply(500)

    s3_relay.intercept = lose_reply
    execute(lake.command(path=root), lines({"id": 1}), env=os.environ | s3_relay.environment)
    assert (lost, stored_ids(s3, root, "events")) == ([200], [1])


def test_tables_are_registered_and_follow_their_columns(lake, catalog):
    environment = os.environ | catalog.environment
    for event in ({"id": 1}, {"id": 2, "name": "x"}):
        execute(lake.command(unity=catalog.name), lines(event), env=environment)
    assert [column["name"] for column in catalog.table("main.events")["columns"]] == ["id", "name"]
    assert ids(catalog.location("main.events")) == [1, 2]
    execute(lake.command(unity="missing"), lines({"id": 3}), status=1, env=environment)
    assert lake.ids() == [1, 2]
