"""Loads that are repeated, or run at once."""

import json
from pathlib import Path

import pytest
from destination import feed, managed, start
from harness import SPLIT, lines, record, schema


def events(first, end):
    return lines(*({"id": n, "tenant": f"t{n % 3}"} for n in range(first, end)))


def test_a_file_is_followed_as_it_moves_and_grows(out):
    Path("a").write_bytes(events(0, 5).rstrip())
    out.load(b"", "a")
    Path("a").rename("renamed")
    done = out.load(b"", "renamed", stages=[{"map": {"stream_maps": {"events": {"new": "1"}}}}])
    assert done.counts == {"read": 5, "already_loaded": 5}

    Path("renamed").write_bytes(events(0, 8))
    assert out.load(b"", "renamed").counts == {"read": 8, "written": 3, "already_loaded": 5}
    Path("renamed").write_bytes(events(10, 18))
    out.load(b"", "renamed")
    assert out.ids() == [*range(8), *range(10, 18)]
    assert out.load(b"", "renamed", "--reload").counts == {"read": 8, "written": 8}


def test_a_glob_adds_only_its_new_files(out):
    for day in range(3):
        Path(f"{2 - day}.jsonl").write_bytes(events(day * 50_000, (day + 1) * 50_000))
        assert out.load(b"", "*.jsonl").counts["written"] == 50_000
    assert out.ids() == list(range(150_000))


def test_a_file_that_only_starts_alike_is_loaded_into_every_table(out):
    for last in (10, 11):
        Path(f"{last}").write_bytes(lines({"id": 1, "tenant": "a"}, {"id": last, "tenant": "b"}))
        out.load(b"", last, "--chunk-size", 5, stages=[SPLIT], commit_interval_ms=0)
    assert out.ids("a_events") == [1, 1]


def test_a_grown_json_array_adds_its_new_records(out):
    for count in (2, 3):
        Path("a.json").write_text(json.dumps([{"id": n} for n in range(count)], indent=2))
        out.load(b"", "a.json", format="json")
    assert out.ids() == [0, 1, 2]


@pytest.mark.parametrize("rejects", [False, True])
def test_a_cut_off_file_goes_on_once_it_is_whole(out, rejects):
    Path("a").write_bytes(events(0, 5)[:-9])
    out.load(b"", "a", status=0 if rejects else 1, rejects=rejects)
    Path("a").write_bytes(events(0, 7))
    out.load(b"", "a")
    assert out.ids() == list(range(7))


def test_a_dropped_table_is_loaded_again(out):
    Path("a").write_bytes(events(0, 3))
    out.load(b"", "a", stages=[SPLIT])
    out.drop("t1_events")
    assert out.load(b"", "a", stages=[SPLIT]).summary["streams"] == {"t0_events": 0, "t1_events": 1, "t2_events": 0}


def test_an_old_archive_does_not_retire_newer_rows(out):
    Path("old").write_bytes(lines(schema(), {"type": "ACTIVATE_VERSION", "stream": "s", "version": 1}, record(id=1)))
    out.load(b"", "old", format="singer")
    out.load([schema(), record(id=2)])
    out.load(b"", "old", format="singer")
    assert out.ids("s") == [1, 2]


def test_stdin_is_skipped_only_under_its_load_id(out):
    out.load(events(0, 2))
    out.load(events(0, 2))
    out.load(events(2, 4), "--load-id", "monday's")
    out.load(events(2, 5), "--load-id", "monday's")
    for other in (events(7, 12), events(2, 3)):
        assert "used before, for other text" in out.load(other, "--load-id", "monday's", status=1).stderr
    assert out.ids() == [0, 0, 1, 1, 2, 3, 4]


def test_state_is_printed_once_its_rows_are_committed(out):
    with start(out.command(format="singer", commit_interval_ms=10)) as load:
        for n in range(3):
            feed(load, schema(), record(id=n))
            assert out.ids("s") == list(range(n + 1))
        assert load.communicate() == (b"", b"")


@pytest.mark.parametrize("files", [["a", "b"], ["a", "a"]])
def test_two_loads_at_once(out, files):
    out.forget()
    Path("a").write_bytes(events(0, 60_000))
    Path("b").write_bytes(events(60_000, 120_000))
    commands = [out.command(name, "--chunk-size", 9000, stages=[SPLIT], commit_interval_ms=0) for name in files]
    for load in [start(words) for words in commands]:
        errors = load.communicate()[1]
        assert load.returncode == 0, errors
    assert sorted(n for t in range(3) for n in out.ids(f"t{t}_events")) == list(range(60_000 * len(set(files))))


def test_columns_that_another_load_made_meanwhile_keep_their_types(out):
    with start(out.command(format="singer", commit_interval_ms=10)) as load:
        feed(load, schema(), record(id=1, n=1))
        out.load([schema(), record(id=2, n=1.5, text="x", flag=True)])
        feed(load, record(id=3, n=2, text=7, flag="maybe"), record(id=4, n=2**60))
        load.communicate()
    assert out.rows("s")[2:] == [
        {"id": 3, "n": 2, "text": "7", "_unmapped_data": {"flag": "maybe"}},
        {"id": 4, "_unmapped_data": {"n": 2**60}},
    ]


@pytest.mark.parametrize("chunk", [20, 1 << 20])
@pytest.mark.parametrize(("mode", "ids"), [("append", [1, 2, 2, 3]), ("upsert", [1, 2, 3])])
def test_a_rejected_record_is_loaded_once_it_can_be(out, mode, ids, chunk):
    times = [(1, "2024-01-01 00:00"), (2, "soon"), (2, "2024-01-02 00:00"), (3, "2024-01-03 00:00")]
    Path("a").write_bytes(lines(schema(at="string"), *(record(id=n, at=at) for n, at in times)))
    timed = {"to_column": {"name": "time"}, "from_column": {"name": "at"}}
    options = {"format": "singer", "mode": mode, "rejects": True, "commit_interval_ms": 0}
    for stages in ([{"add_time": timed}], [{"add_time": timed}], [], [{"add_time": timed}], []):
        done = out.load(b"", "a", "--chunk-size", chunk, stages=stages, **options)
    assert done.counts == {"read": 4, "already_loaded": 4}
    assert out.ids("s") == ids
    assert ("soon" in [row["at"] for row in out.rows("s")]) == (mode == "append")


def test_the_last_record_wins_though_its_file_repeats_an_earlier_one(out):
    for name, state in zip("abc", ["on", "off", "on"], strict=True):
        Path(name).write_bytes(lines({"id": 1, "state": state}))
    out.load(b"", "a", "b", "c", stages=managed(primary_key="id"))
    assert out.rows() == [{"id": 1, "state": "on"}]


def test_no_copy_of_a_rejected_record_is_loaded(out):
    Path("a").write_bytes(lines(schema(), record(id=1), record(id=2, tenant="t")))
    copies = {"s": {"__key_properties__": []}, "by_tenant": {"__source__": "s", "__key_properties__": ["tenant"]}}
    for _ in range(2):
        out.load(b"", "a", format="singer", stages=[{"map": {"stream_maps": copies}}], rejects=True)
    assert out.ids("s") == out.ids("by_tenant") == [2]


def test_no_copy_of_the_record_that_ends_a_run_is_loaded(out):
    Path("a").write_bytes(lines(schema(), record(id=1, tenant="t"), record(id=2)))
    copies = {"s": {"__key_properties__": []}, "by_tenant": {"__source__": "s", "__key_properties__": ["tenant"]}}
    for _ in range(2):
        done = out.load(b"", "a", format="singer", stages=[{"map": {"stream_maps": copies}}], status=1)
    assert out.ids("s") == out.ids("by_tenant") == [1]
    assert done.counts == {"read": 1, "already_loaded": 1}
