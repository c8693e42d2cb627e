"""When a version takes effect, and what `replace` does about tables that it does not reach."""

import random
from itertools import pairwise
from pathlib import Path

import pytest
from destination import activate
from harness import SPLIT, lines, record, schema

STATE = {"type": "STATE", "value": {"bookmarks": {"s": {}, "p": {}, "c": {}, "d": {}}}}
SECONDS = 1_750_000_000
UNFINISHED = "output.activate: at_end"


def rows(version, ids, stream="s", **values):
    return [record(stream, id=n, **values) | ({"version": version} if version else {}) for n in ids]


def opening(version, stream="s"):
    return [schema(stream), activate(version, stream)]


def sync(version, ids, stream="s", **values):
    return [*opening(version, stream), *rows(version, ids, stream, **values)]


def load_files(out, *files, **options):
    names = []
    for messages in files:
        names.append(f"{len(list(Path().glob('*.singer')))}.singer")
        Path(names[-1]).write_bytes(lines(*messages))
    return out.load(b"", *names, format="singer", **options)


@pytest.mark.parametrize(("sent", "takes_effect"), [(0, False), (8, False), (9, True)])
def test_without_a_state_nine_tenths_of_the_rows_are_the_sign(out, sent, takes_effect):
    out.load(sync(1, range(10)))
    done = out.load(sync(2, range(sent)), status=0 if takes_effect else 1)
    assert out.ids("s") == list(range(sent if takes_effect else 10))
    assert takes_effect or (UNFINISHED in done.stderr and f"{sent} rows where the table had 10" in done.stderr)


def test_the_same_file_takes_effect_once_its_end_is_called_the_sign(out):
    out.load(sync(1, range(10)))
    Path("short").write_bytes(lines(*sync(2, [3])))
    out.load(b"", "short", format="singer", status=1)
    out.load([schema("other"), record("other", id=1)], activate="at_end")
    assert out.count("s") == 10
    out.load(b"", "short", format="singer", activate="at_end")
    assert out.ids("s") == [3]


@pytest.mark.parametrize("mode", ["upsert", "append"])
def test_the_sync_after_failed_ones_is_measured_against_the_table_before_them(out, mode):
    out.load(sync(1, range(10)), mode=mode)
    for version in (2, 3):
        out.load(sync(version, range(20 * version, 20 * version + 5)), mode=mode, status=1)
    out.load(sync(4, range(9)), mode=mode)
    assert out.ids("s") == list(range(9))


@pytest.mark.parametrize("rest", [[STATE], [schema(), STATE], [schema(), *rows(2, [1]), STATE], [activate(2)]])
def test_a_later_input_finishes_the_sync(out, rest):
    out.load(sync(1, range(10)))
    out.load(sync(2, [0, 1]), status=1)
    out.load(rest)
    assert out.ids("s") == [0, 1]


@pytest.mark.parametrize("in_one_run", [True, False])
@pytest.mark.parametrize(
    "later",
    [
        [STATE, *opening(SECONDS + 2)],
        [STATE, schema("u")],
        [schema("u"), record("u", id=1), STATE],
        [{"type": "STATE", "value": {"bookmarks": {"u": {}}}}],
    ],
)
def test_the_state_of_another_run_or_tap_finishes_nothing(out, later, in_one_run):
    out.load(sync(SECONDS, range(10)))
    failed = sync(SECONDS + 1, [0])
    if in_one_run:
        load_files(out, failed, later, status=1)
    else:
        load_files(out, failed, status=1)
        load_files(out, later, status=int(activate(SECONDS + 2) in later))
    assert out.count("s") == 10


def test_a_finished_version_takes_effect_when_the_next_begins(out):
    out.load([*sync(1, range(10)), STATE, *sync(2, range(5)), STATE, *sync(3, [7])], status=1)
    assert out.ids("s") == [0, 1, 2, 3, 4, 7]


@pytest.mark.parametrize("older", [[*rows(100, [1, 2]), activate(100)], [*sync(100, [1, 2]), STATE], rows(100, [1])])
def test_a_finished_version_takes_effect_before_an_older_one_in_the_same_run(out, older):
    out.load(sync(1, range(10)))
    load_files(out, [*sync(200, [1], tenant="new"), STATE], [schema(), *older])
    assert out.rows("s") == [{"id": 1, "tenant": "new", "_sdc_table_version": 200}]


@pytest.mark.parametrize("sent", [0, 1])
def test_replace_keeps_the_table_of_a_tap_that_fails(out, sent):
    out.load(sync(1, range(3)), mode="replace")
    assert UNFINISHED in out.load(sync(2, range(sent)), mode="replace", status=1).stderr
    assert out.ids("s") == [0, 1, 2]
    out.load([*sync(3, range(sent)), STATE], mode="replace")
    assert out.count("s") == sent


def test_an_older_version_does_not_bring_a_vanished_tenant_back(out):
    out.load([schema(), *rows(200, [1], tenant="a"), activate(200)], stages=[SPLIT])
    out.load([schema(), *rows(100, [2], tenant="b"), activate(100)], stages=[SPLIT])
    assert (out.ids("a_s"), out.ids("b_s")) == ([1], [])


@pytest.mark.parametrize("cut", [None, 4000, 10_000])
def test_the_periodic_state_is_no_sign(lake, cut):
    lake.load(sync(1, range(20_000)))
    if cut:
        lake.load(sync(2, range(cut)), status=1)
    rest = [*([schema()] if cut else opening(2)), *rows(2, range(cut or 0, 10_000)), STATE]
    lake.load(rest, status=0 if cut == 10_000 else 1)
    assert lake.count("s") == 20_000


def family_sync(version, parents, repeats_schemas=True):
    """As the SDK sends a parent with two child streams. Returns the messages, and where a request could fail."""
    messages, requests = opening(version, "p"), [2]
    for parent in parents:
        for child in "cd":
            messages += opening(version, child)[0 if repeats_schemas or parent == parents[0] else 1 :]
            requests.append(len(messages))
            messages += [*rows(version, [parent], child), STATE]
        messages += rows(version, [parent], "p")
        requests.append(len(messages))
    return [*messages, STATE], requests[:-1]


@pytest.mark.parametrize("repeats_schemas", [True, False])
def test_a_family_of_streams_is_retired_together_or_not_at_all(lake, repeats_schemas):
    lake.load(family_sync(SECONDS, range(6))[0])
    for attempt, request in enumerate(family_sync(1, range(3), repeats_schemas)[1], 1):
        lake.load(family_sync(SECONDS + attempt, range(3), repeats_schemas)[0][:request], status=1)
        assert [lake.count(table) for table in "pcd"] == [6, 6, 6], request
    lake.load(family_sync(SECONDS + 99, range(3), repeats_schemas)[0])
    assert [lake.count(table) for table in "pcd"] == [3, 3, 3]


def test_records_without_a_version_belong_to_the_one_that_waits(out):
    out.load([schema(), *rows(None, range(10))])
    out.load([*opening(1), *rows(None, [1, 20])], status=1)
    assert out.count("s") == 11
    out.load([schema(), *rows(None, [2]), STATE])
    assert out.ids("s") == [1, 2, 20]


@pytest.mark.parametrize("in_one_run", [True, False])
def test_a_rejected_record_holds_back_a_version_that_was_announced_before_it(out, in_one_run):
    out.load(sync(1, range(3)))
    first, second = [*sync(2, [0, None])], [schema(), *rows(2, [1]), STATE]
    for part in [first + second] if in_one_run else [first, second]:
        assert "withheld" in out.load(part, rejects=True).stderr
    assert out.count("s") == 3
    out.load([*sync(2, [0, 1]), STATE])
    assert out.ids("s") == [0, 1]


@pytest.mark.parametrize(("newer", "older"), [(200, 100), (SECONDS + 1, SECONDS * 1000), (SECONDS * 1000 + 1, SECONDS)])
def test_an_older_version_is_superseded_until_replace_forgets_the_active_one(out, newer, older):
    old = [*sync(older, [1, 2], tenant="old"), STATE]
    out.load(old)
    out.load([*sync(newer, [1], tenant="new"), STATE])
    done = out.load(old)
    assert (done.counts["superseded"], done.summary["notices"]) == (2, {"old_versions": 2})
    assert "older than their table's" in done.stderr
    assert [row["tenant"] for row in out.rows("s")] == ["new"]
    out.load(old, mode="replace")
    assert [row["tenant"] for row in out.rows("s")] == ["old", "old"]


def test_a_vanished_tenant_is_emptied_only_by_a_finished_sync(out):
    out.load([*sync(1, [1], tenant="a"), *rows(1, [2], tenant="b"), STATE], stages=[SPLIT])
    out.load(sync(2, [1], tenant="a"), stages=[SPLIT], status=1)
    assert out.ids("b_s") == [2]
    out.load([STATE], stages=[SPLIT])
    assert (out.ids("a_s"), out.ids("b_s")) == ([1], [])


@pytest.mark.parametrize("seed", range(4))
def test_syncs_end_in_the_same_tables_in_one_run_or_file_by_file(out, seed):
    rng = random.Random(seed)
    messages, expected = [], {}
    for version in range(1, 4):
        for stream in "sp":
            ids = expected[stream] = sorted(rng.sample(range(30), rng.randrange(12)))
            closes = [activate(version, stream)] if ids and seed % 2 else []
            messages += [*sync(version, ids, stream), *closes, STATE]
    cuts = [0, *sorted(rng.sample(range(1, len(messages)), 5)), len(messages)]
    for number, (start, end) in enumerate(pairwise(cuts)):
        is_in_sync = messages[start]["type"] in ("RECORD", "ACTIVATE_VERSION")
        head = [schema(messages[start]["stream"])] if is_in_sync else []
        Path(f"{number}.singer").write_bytes(lines(*head, *messages[start:end]))
    files = sorted(map(str, Path().glob("*.singer")))
    for runs in ([files], [[file] for file in files]):
        out.forget()
        for inputs in runs:
            done = out.load(b"", *inputs, format="singer", status=None)
            assert done.returncode == 0 or (UNFINISHED in done.stderr and inputs[-1] != files[-1]), done.stderr
        assert {stream: out.ids(stream) for stream in expected} == expected


@pytest.mark.parametrize(("choice", "left"), [("empty", []), ("keep", [2])])
def test_replace_asks_about_a_table_that_it_does_not_reach(out, choice, left):
    def replace(tenants, **options):
        events = [{"id": ord(tenant) - 96, "tenant": tenant} for tenant in tenants]
        return out.load(events, stages=[SPLIT], mode="replace", **options)

    out.load([{"id": 9, "tenant": "b"}], stages=[{"split": {"stream": "other_{tenant}"}}])
    replace("ab")
    assert "b_events" in replace("ac", status=1).stderr
    assert out.tables() == ["a_events", "b_events", "other_b"]
    replace("ac", absent_tables=choice)
    assert (out.ids("b_events"), out.ids("other_b")) == (left, [9])
    replace("ac", status=1 if left else 0)
