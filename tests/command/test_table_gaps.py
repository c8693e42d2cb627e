"""Loads that take records which an earlier one rejected."""

from pathlib import Path

import pytest
from destination import activate, start
from harness import SPLIT, lines, record, schema

GOOD = "2024-01-01 00:00"
TIMED = {"add_time": {"to_column": {"name": "time"}, "from_column": {"name": "at"}}}
HEAD = schema(at="string", n="integer")


def options(mode, *stages):
    return {"format": "singer", "mode": mode, "rejects": True, "commit_interval_ms": 0, "stages": stages}


def gate():
    """Names an input whose end waits until the test closes it. All before it is committed meanwhile."""
    return {"type": "BATCH", "stream": "s", "encoding": {"format": "jsonl"}, "manifest": ["/dev/stdin"]}


def run_to_the_gate(out, *arguments, then, **settings):
    with start(out.command(*arguments, **settings)) as load:
        assert load.stdout.readline() == b'"gate"\n'
        load.kill() if then == "kill" else load.communicate()
    assert load.returncode == (-9 if then == "kill" else 0)


@pytest.mark.parametrize("then", ["go on", "kill"])
@pytest.mark.parametrize("mode", ["append", "upsert"])
@pytest.mark.parametrize("files", [["a"], ["a", "b"]], ids=["one file", "two files"])
def test_a_withheld_version_follows_its_late_record(out, mode, then, files):
    out.load([HEAD, *(record(id=0, tenant=tenant) | {"version": 1} for tenant in "xyz")], **options(mode, SPLIT))
    new = [
        record(id=n, tenant=tenant, at=at) | {"version": 2}
        for n, tenant, at in [(1, "x", "soon"), (2, "x", GOOD), (3, "y", GOOD), (4, "z", GOOD)]
    ]
    Path("a").write_bytes(lines(HEAD, *new[:3], {"type": "STATE", "value": "gate"}, gate()))
    with open(files[-1], "ab") as last:
        last.write(lines(new[3], activate(2)))
    assert "withheld" in out.load(b"", *files, **options(mode, TIMED, SPLIT)).stderr
    run_to_the_gate(out, *files, then=then, **options(mode, SPLIT))
    if then == "kill":
        out.load(b"", *files, **options(mode, SPLIT))
    assert [out.ids(f"{tenant}_s") for tenant in "xyz"] == [[1, 2], [3], [4]]


@pytest.mark.parametrize("files", [["a"], ["a", "b"]], ids=["one file", "two files"])
def test_the_last_record_wins_though_the_load_of_a_late_one_is_killed(out, files):
    first = [record(id=1, n=1, at="soon"), record(id=2, n=2, at=GOOD)]
    Path("a").write_bytes(lines(HEAD, *first, {"type": "STATE", "value": "gate"}, gate()))
    with open(files[-1], "ab") as last:
        last.write(lines(record(id=1, n=3, at=GOOD)))
    out.load(b"", *files, **options("upsert", TIMED))
    run_to_the_gate(out, *files, then="kill", **options("upsert"))
    out.load(b"", *files, **options("upsert"))
    assert [row["n"] for row in out.rows("s")] == [3, 2]
    assert out.load(b"", *files, **options("upsert")).counts == {"read": 3, "already_loaded": 3}


def test_a_line_that_stays_rejected_does_not_repeat_a_version(out):
    Path("old").write_bytes(lines(HEAD) + b"INFO hello\n" + lines(record(id=1) | {"version": 1}, activate(1)))
    out.load(b"", "old", **options("upsert"))
    out.load([HEAD, record(id=2)])
    out.load(b"", "old", **options("upsert"))
    assert out.ids("s") == [1, 2]


def write_many_rejected():
    tenants = ["x"] * 2200 + ["y"] * 800
    records = (record(id=n, tenant=tenants[n], at="soon" if n % 2 else GOOD) | {"version": 2} for n in range(3000))
    Path("a").write_bytes(lines(HEAD, *records, activate(2)))


def test_an_upsert_takes_any_number_of_late_records(out):
    write_many_rejected()
    out.load([HEAD, record(id=-1, tenant="y") | {"version": 1}], **options("upsert", SPLIT))
    for stages in ([TIMED, SPLIT], [SPLIT]):
        out.load(b"", "a", "--chunk-size", 30_000, **options("upsert", *stages))
    assert out.ids("x_s") + out.ids("y_s") == list(range(3000))


def test_an_append_says_that_it_took_only_the_first_thousand_and_retires_nothing(out):
    write_many_rejected()
    out.load([HEAD, record(id=-1) | {"version": 1}], **options("append"))
    out.load(b"", "a", **options("append", TIMED))
    for _ in range(2):
        assert "more than 1000 lines" in out.load(b"", "a", **options("append")).stderr
    assert out.ids("s") == [-1, *range(2000), *range(2000, 3000, 2)]


def test_a_stricter_run_forgets_no_rejected_record(out):
    Path("a").write_bytes(lines(HEAD, *(record(id=n, at=GOOD) for n in range(1200)), record(id=1200, at="soon")))
    rejects_all = {"map": {"stream_maps": {"s": {"n": "1 / (id == 0)"}}}}
    for stages in ([TIMED], [rejects_all], []):
        out.load(b"", "a", **options("append", *stages))
    assert out.ids("s") == list(range(1201))
