"""The history of loads: what a rerun leaves unread, what stands in for that, and tables that are parted from it."""

import ctypes
import gzip
import json
import os
import shutil
import subprocess
import uuid
from pathlib import Path

import pytest
from destination import activate, managed, start
from harness import SPLIT, execute, lines, record, schema

STATE = {"type": "STATE", "value": {"at": 1}}


def events(first, end):
    return lines(*({"id": n, "tenant": f"t{n % 2}"} for n in range(first, end)))


def write(path, data):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_bytes(data)


def opened_by(load):
    """The files in the folder `in` that it opens, as inotify tells."""
    libc, in_open, event_bytes = ctypes.CDLL(None), 0x20, 16
    with open(libc.inotify_init1(os.O_NONBLOCK), "rb", buffering=0) as watch:
        names = {
            libc.inotify_add_watch(watch.fileno(), bytes(file), in_open): file.name for file in Path("in").iterdir()
        }
        load()
        told = watch.read(1 << 16) or b""
    return sorted({names[int.from_bytes(told[at : at + 4], "little")] for at in range(0, len(told), event_bytes)})


def status(out, *inputs, **options):
    words = out.command(**options)
    return json.loads(execute([words[0], "status", words[2], *inputs, "--json"]).stdout)


def test_a_rerun_opens_only_what_a_table_needs(out):
    write("in/1", lines({"id": 1, "tenant": "a"}))
    write("in/2.gz", gzip.compress(lines({"id": 2, "tenant": "b"})))
    write("in/3", b"")

    def load():
        return out.load(b"", "in", stages=[SPLIT])

    assert opened_by(load) == ["1", "2.gz", "3"]
    assert opened_by(load) == []
    assert (load().counts, load().summary["streams"]) == (
        {"read": 2, "already_loaded": 2},
        {"a_events": 0, "b_events": 0},
    )
    write("in/4", lines({"id": 4, "tenant": "a"}))
    os.utime("in/1")
    assert opened_by(load) == ["1", "4"]
    out.drop("b_events")
    assert opened_by(load) == ["2.gz"]
    assert opened_by(load) == []
    assert (out.ids("a_events"), out.ids("b_events")) == ([1, 4], [2])


@pytest.mark.parametrize("named", ["", "/1"], ids=["a prefix", "an object"])
def test_a_rerun_fetches_no_old_object(s3, s3_relay, lake, named):
    folder = uuid.uuid4().hex
    words = lake.command(f"s3://{s3.bucket}/{folder}{named}", stages=managed(primary_key="id"))
    for plan in ("free", "pro", "free", None):
        if plan:
            s3.put(f"{folder}/1", lines({"id": 1, "plan": plan}))
        s3_relay.requests.clear()
        execute(words, env=s3_relay.environment)
        assert any(r.method == "GET" and r.path.endswith("/1") for r in s3_relay.requests) == bool(plan)
        assert lake.rows() == [{"id": 1, "plan": plan or "free"}]


def test_a_rerun_with_nothing_new_writes_nothing(lake):
    write("in/1", events(0, 4) + b"bad\n" + events(4, 6) + b'{"cut')
    lake.load(b"", "in", rejects=True)
    before = sorted(lake.root.rglob("*"))
    assert lake.load(b"", "in", rejects=True).counts == {"read": 8, "rejected": 2, "already_loaded": 6}
    assert sorted(lake.root.rglob("*")) == before


def test_a_line_that_stays_rejected_reopens_only_its_file(out):
    write("in/1", b"bad\n" + events(0, 2))
    write("in/2", events(2, 4))

    def load():
        return out.load(b"", "in", rejects=True, stages=managed(primary_key="id"))

    load()
    assert opened_by(load) == ["1"]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_lines_keep_their_numbers_after_what_is_skipped(out, pack):
    write("a", pack(events(0, 300)))
    out.load(b"", "a", "--chunk-size", 500)
    write("a", pack(events(0, 302) + b"bad\n"))
    assert "a:303:" in out.load(b"", "a", "--chunk-size", 500, status=1).stderr
    assert out.ids() == list(range(302))


def test_a_new_file_goes_on_with_the_ordinals_of_skipped_ones(out):
    counting = {"to_column": {"name": "time"}, "from_value": {"mode": "incremental_time", "from": 1000, "to": 2000}}
    for hour in range(3):
        write(f"in/{hour}", events(2 * hour, 2 * hour + 2))
        out.load(b"", "in", stages=[{"add_time": counting}])
    assert [row["time"].timestamp() for row in out.rows()] == list(range(1000, 1006))


def test_a_file_goes_on_under_its_own_schema(out):
    write("a", lines(schema(), record(id=1)))
    out.load(b"", "a", format="singer")
    write("a", lines(schema(), record(id=1), record(id=2)))
    assert out.load(b"", "a", format="singer").counts == {"read": 2, "written": 1, "already_loaded": 1}


def test_a_rerun_ends_with_the_last_state(out):
    for value in ({"at": 1}, {"at": "x" * 20_000}):
        write(f"in/{len(str(value))}", lines(schema(), record(id=1), {"type": "STATE", "value": value}))
        for _ in range(2):
            assert json.loads(out.load(b"", "in", format="singer").stdout.splitlines()[-1]) == value


def test_a_version_adopts_the_rows_of_a_skipped_file(out):
    out.load([schema(), record(id=0) | {"version": 1}, activate(1)])
    write("in/1", lines(schema(), record(id=1), record(id=2)))
    out.load(b"", "in", format="singer")
    write("in/2", lines(record(id=3) | {"version": 2}, activate(2)))
    out.load(b"", "in", format="singer")
    assert out.ids("s") == [1, 2, 3]


@pytest.mark.parametrize("finish", ["at_end", "a new file"])
def test_a_version_that_waits_in_a_loaded_file_is_finished_later(out, finish):
    out.load([schema(), *(record(id=n) | {"version": 1} for n in range(5)), activate(1)])
    write("in/1", lines(schema(), activate(2), record(id=9) | {"version": 2}))
    for _ in range(2):
        assert "at_end" in out.load(b"", "in", format="singer", status=1).stderr
    if finish == "a new file":
        write("in/2", lines(record(id=10) | {"version": 2}, STATE))
    options = {"format": "singer"} | ({"activate": "at_end"} if finish == "at_end" else {})
    out.load(b"", "in", **options)
    assert out.ids("s") == ([9] if finish == "at_end" else [9, 10])
    assert opened_by(lambda: out.load(b"", "in", **options)) == []


def test_the_files_of_a_batch_are_skipped_with_it_until_a_table_needs_them(out):
    write("in/part", events(0, 4))
    batch = {"type": "BATCH", "stream": "s", "encoding": {"format": "jsonl"}, "manifest": ["in/part"]}
    write("in/archive", lines(schema(), batch))

    def load():
        return out.load(b"", "in/archive", format="singer", mode="append", stages=[SPLIT])

    load()
    assert opened_by(load) == []
    assert load().counts == {"read": 4, "already_loaded": 4}
    out.drop("t1_s")
    load()
    out.load([schema(), batch], mode="append", stages=[SPLIT])
    assert (out.ids("t0_s"), out.ids("t1_s")) == ([0, 2], [1, 3])


def test_changed_stages_say_so_once_and_reach_new_tables(out):
    write("in/1", events(0, 4))
    out.load(b"", "in")
    assert "mode: replace" in out.load(b"", "in", stages=[SPLIT]).stderr
    assert out.load(b"", "in", stages=[SPLIT]).stderr == out.load(b"", "in").stderr == ""
    assert opened_by(lambda: out.load(b"", "in", stages=[SPLIT])) == []
    assert (out.ids(), out.ids("t1_events")) == ([0, 1, 2, 3], [1, 3])


def test_settings_are_held_against_the_whole_input(out):
    write("in/1", events(0, 2))
    for _ in range(2):
        assert "tenannt" in out.load(b"", "in", stages=[{"split": {"stream": "{tenannt}"}}], status=2).stderr
    out.load(b"", "in", stages=[SPLIT])
    write("in/2", lines({"id": 9}))
    assert out.load(b"", "in", stages=[SPLIT]).counts["written"] == 1


def test_a_long_history_is_read_from_few_entries(lake):
    for hour in range(18):
        write(f"in/{hour}", events(hour, hour + 1))
        lake.load(b"", "in")
    for entry in sorted((lake.root / "_distributary").iterdir()):
        if int(entry.stem) < 32 and int(entry.stem) != 16:
            entry.unlink()
    assert lake.load(b"", "in").counts == {"read": 18, "already_loaded": 18}


def test_a_lake_moves_with_its_history(lake):
    write("in/1", events(0, 2))
    lake.load(b"", "in")
    shutil.move(lake.root, "elsewhere")
    assert lake.load(b"", "in", path="elsewhere").counts == {"read": 2, "already_loaded": 2}


@pytest.mark.parametrize("loss", ["all of it", "its end", "its end, and it has grown again", "a byte"])
def test_a_table_that_is_parted_from_its_history_takes_no_row(lake, loss):
    for hour in range(2):
        write(f"in/{hour}", events(hour, hour + 1))
        lake.load(b"", "in")
    entries = sorted((lake.root / "_distributary").iterdir())
    for entry in {"all of it": entries, "a byte": []}.get(loss, entries[2:]):
        entry.unlink()
    if loss == "a byte":
        entries[0].write_bytes(entries[0].read_bytes()[:-1])
    if "grown" in loss:
        write("other", events(5, 7))
        lake.load(b"", "other", stages=[SPLIT])
    assert ("damaged" if loss == "a byte" else "parted") in lake.load(b"", "in", status=1).stderr
    assert lake.ids() == [0, 1]
    shutil.rmtree(lake.root / "_distributary")
    lake.load(b"", "in", mode="replace")
    assert lake.load(b"", "in").counts == {"read": 2, "already_loaded": 2}


@pytest.mark.parametrize("hours", [3, 10], ids=["", "at a checkpoint"])
@pytest.mark.parametrize("by", ["a copy", "RESTORE", "RESTORE, and then a pipe"])
def test_a_restored_table_gets_the_later_rows_again(lake, by, hours):
    for hour in range(hours):
        write(f"in/{hour}", events(hour, hour + 1))
        lake.load(b"", "in")
        if hour == 1:
            shutil.copytree(lake.root / "events", "backup")
    if by == "a copy":
        lake.drop("events")
        shutil.copytree("backup", lake.root / "events")
    else:
        lake.table().restore(1)
        lake.table().create_checkpoint()
    piped = [99] if "pipe" in by else []
    if piped:
        lake.load(events(99, 100))
    for _ in range(2):
        lake.load(b"", "in")
        assert lake.ids() == [*range(hours), *piped]


def test_a_table_that_takes_a_dropped_ones_place_with_rows_is_not_guessed_at(db):
    write("in/1", events(0, 2))
    db.load(b"", "in")
    db.query("CREATE TABLE copy AS TABLE events; DROP TABLE events; ALTER TABLE copy RENAME TO events")
    assert "parted" in db.load(b"", "in", status=1).stderr
    db.query('UPDATE _distributary_tables SET about = replace(about::text, \'"mark":"?\', \'"mark":"\')::json')
    assert db.load(b"", "in").counts == {"read": 2, "already_loaded": 2}
    db.query("CREATE TABLE copy (LIKE events); DROP TABLE events; ALTER TABLE copy RENAME TO events")
    db.load(b"", "in")
    assert db.ids() == [0, 1]


def test_a_table_that_moves_to_another_schema_is_not_loaded_twice(db):
    write("in/1", events(0, 2))
    db.load(b"", "in")
    db.query("CREATE SCHEMA raw; ALTER TABLE events SET SCHEMA raw")
    db.output["schema"] = "raw"
    assert "parted" in db.load(b"", "in", status=1).stderr
    for state in ("_distributary_tables", "_distributary_history"):
        db.query(f"DROP TABLE raw.{state}; ALTER TABLE {state} SET SCHEMA raw")
    assert db.load(b"", "in").counts == {"read": 2, "already_loaded": 2}
    assert db.ids("raw/events") == [0, 1]


def test_a_database_moves_with_its_history(db):
    write("in/1", events(0, 2))
    db.load(b"", "in")
    dump = subprocess.check_output([db.server.programs / "pg_dump", db.url])
    db.query("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    subprocess.run([db.server.programs / "psql", "-Xq", db.url], input=dump, capture_output=True, check=True)
    assert db.load(b"", "in").counts == {"read": 2, "already_loaded": 2}


def test_loads_of_one_growing_folder_at_once(out):
    for hour in range(3):
        for part in range(20):
            write(f"in/{hour}-{part}", events(1000 * hour + 50 * part, 1000 * hour + 50 * part + 50))
        words = out.command("in", "--chunk-size", 600, stages=[SPLIT], commit_interval_ms=0)
        for load in [start(words) for _ in range(3)]:
            errors = load.communicate()[1]
            assert (load.returncode, errors) == (0, b"")
    assert sorted(out.ids("t0_events") + out.ids("t1_events")) == list(range(3000))


def test_status_says_what_a_run_would_do_and_writes_nothing(out):
    for name, first in [("grown", 0), ("same", 20), ("edited", 40), ("old", 60)]:
        write(f"in/{name}", events(first, first + 20))
    assert {file["action"] for file in status(out, "in")["inputs"]} == {"load"}
    assert (status(out)["tables"], status(out)["loads"]) == ([], [])
    out.load(b"", "in")
    write("in/grown", events(0, 21))
    write("in/edited", events(41, 60))
    write("in/new", events(80, 81))
    Path("in/old").rename("in/moved")
    shutil.copyfile("in/same", "in/twin")

    shown = status(out, "in")
    assert {Path(file["file"]).name: file["action"] for file in shown["inputs"]} == {
        "edited": "stop",
        "grown": "continue",
        "moved": "skip",
        "new": "load",
        "same": "skip",
        "twin": "stop",
    }
    assert [(table["stream"], table["state"]) for table in shown["tables"]] == [("events", "current")]
    assert [(load["records"], load["finished"]) for load in shown["loads"]] == [(80, True)]
    assert status(out, "in") == shown
    out.drop("events")
    text = execute([out.command()[0], "status", "pipeline.json", "in/same"]).stdout.decode()
    assert "absent" in text
    assert "reread    in/same: unchanged, but a table lacks some of it" in text


def test_a_batch_file_that_is_written_anew_is_a_new_input(out):
    batch = {"type": "BATCH", "stream": "s", "encoding": {"format": "jsonl"}, "manifest": ["in/part"]}
    write("in/archive", lines(schema(), batch))
    for number in range(2):
        write("in/part", events(number, number + 1))
        out.load(b"", "in/archive", format="singer", mode="append")
    assert opened_by(lambda: out.load(b"", "in/archive", format="singer", mode="append")) == []
    assert out.ids("s") == [0, 1]


def test_a_history_without_its_marks_is_refused(db):
    write("in/1", events(0, 2))
    db.load(b"", "in")
    db.drop("_distributary_tables")
    assert "mode: replace" in db.load(b"", "in", status=1).stderr
    assert db.ids() == [0, 1]
