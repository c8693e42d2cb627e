"""Versions as a real tap on the Meltano SDK sends them: before their records, and with no sure sign of the end."""

import random
import subprocess
from itertools import pairwise
from pathlib import Path

import pytest
from database import Database
from sdk_syncs import SdkTap

HALF = {"accounts": 3, "boards": 2, "children": 1, "drafts": 1, "events": 5_002}
NOTHING = {"accounts": 0, "children": 0, "events": 0}  # Without a parent, the tap would not mention its children.


@pytest.fixture(scope="module")
def tap(tmp_path_factory):
    tap = SdkTap(tmp_path_factory.mktemp("syncs"))
    yield tap
    tap.close()


@pytest.fixture(scope="module")
def first(tap):
    return tap.sync(1, drafts=2)


@pytest.fixture(scope="module", params=["without state", "with state"])
def state(request, first):
    return first.last_state() if request.param == "with state" else None


@pytest.fixture(scope="module")
def healthy_syncs(tap, state):
    return [tap.sync(2, state, drafts=2), tap.sync(3, state, **HALF), tap.sync(4, state, **NOTHING), tap.sync(5, state)]


@pytest.fixture(scope="module")
def outage(tap, first):
    """A sync that fails at each request in turn, as the source goes on changing; and then a healthy one."""
    requests = range(len(first.requests))
    failures = [tap.sync(2 + request, first.last_state(), failing_request=request) for request in requests]
    return failures, tap.sync(2 + len(requests), first.last_state())


def read_editions(out, table):
    if isinstance(out, Database):
        return out.query(f"SELECT id, edition FROM {table}")
    columns = out.table(table).to_pyarrow_dataset().to_table(columns=["id", "edition"]).to_pydict()
    return zip(columns["id"], columns["edition"], strict=True)


def editions(out, streams):
    """`{id: edition}` for each table. One that never had a row need not exist."""
    tables = out.tables()
    return {stream: dict(read_editions(out, stream) if stream in tables else ()) for stream in streams}


def at_source(sync):
    return {stream: dict.fromkeys(ids, sync.edition) for stream, ids in sync.ids.items()}


def load_healthy(out, sync, **output):
    out.load(sync.path.read_bytes(), format="singer", **output)
    assert editions(out, sync.ids) == at_source(sync), sync.edition
    assert all(out.count(table) == len(sync.ids[table]) for table in out.tables())


def load_unfinished(out, *inputs, data=b""):
    """It may only fail for a version that has to wait."""
    done = subprocess.run(out.command(*inputs, format="singer"), input=data, capture_output=True, timeout=120)
    assert done.returncode == 0 or (done.returncode == 1 and b"output.activate" in done.stderr), done.stderr.decode()
    return done.returncode


def assert_whole(before, after, sync, when):
    """Each table has all the rows that it had, or exactly those of the source."""
    for stream, rows in after.items():
        assert before[stream].keys() <= rows.keys() or rows == at_source(sync)[stream], f"{stream}, {when}"


def test_the_tap_sends_what_makes_this_hard(first):
    messages = [line.split(b'"')[3] for line in first.path.read_bytes().splitlines()]
    assert messages[:3] == [b"SCHEMA", b"ACTIVATE_VERSION", b"RECORD"]
    assert messages.count(b"ACTIVATE_VERSION") == 4 + 2 * len(first.ids["boards"])
    assert messages[-6:] == [b"STATE"] + [b"RECORD"] * 5


def test_healthy_syncs_take_effect(out, first, healthy_syncs):
    for sync in [first, *healthy_syncs]:
        load_healthy(out, sync)


@pytest.fixture(scope="module")
def shrinking_past_the_last_state(tap):
    return tap.sync(1, events=12_000), tap.sync(2), tap.sync(3)


def test_a_shrunken_sync_that_ends_in_records_needs_at_end(out, shrinking_past_the_last_state):
    """Its messages are those of a sync that failed before its last page."""
    larger, refused, accepted = shrinking_past_the_last_state
    load_healthy(out, larger)
    assert load_unfinished(out, data=refused.path.read_bytes()) == 1
    assert out.count("events") == 12_000
    load_healthy(out, accepted, activate="at_end")


def test_failed_syncs_leave_no_table_emptied_or_half_retired(out, first, outage):
    failures, recovery = outage
    load_healthy(out, first)
    before = at_source(first)
    for sync in failures:
        status = load_unfinished(out, data=sync.path.read_bytes())
        after = editions(out, sync.ids)
        assert_whole(before, after, sync, f"failing at {sync.requests[-1]}")
        assert status == 1, sync.requests
        before = after
    load_healthy(out, recovery)


@pytest.fixture(scope="module")
def next_syncs(tap, first):
    return {"same size": tap.sync(2), "half": tap.sync(2, **HALF)}


@pytest.mark.parametrize("size", ["same size", "half"])
def test_a_sync_loaded_file_by_file_ends_in_the_same_tables(out, first, next_syncs, size):
    sync = next_syncs[size]
    load_healthy(out, first)
    messages = sync.path.read_bytes().splitlines(keepends=True)
    before_events = len(messages) - len(sync.ids["events"])
    cuts = {*random.Random(size).sample(range(1, before_events), 6), before_events + 1000, len(messages) - 3}
    Path("in").mkdir()
    for number, (start, end) in enumerate(pairwise([0, *sorted(cuts), len(messages)])):
        Path(f"in/{number}").write_bytes(b"".join(messages[start:end]))
        status = load_unfinished(out, "in")
    assert status == 0
    assert editions(out, sync.ids) == at_source(sync)
