"""Loads that are repeated, killed, run at once, or let down by the server."""

import gzip
import json
import random
import subprocess
import time
from pathlib import Path

import pytest
from harness import SPLIT, archive, lines, record, schema


def events(first, end):
    return lines(*({"id": n, "tenant": f"t{n % 3}"} for n in range(first, end)))


def start(words, **options):
    return subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)


def feed(process, *messages):
    """Returns once the messages are committed."""
    process.stdin.write(lines(*messages, {"type": "STATE", "value": "fed"}))
    process.stdin.flush()
    assert process.stdout.readline() == b'"fed"\n'


def test_a_file_is_known_by_its_text(db):
    Path("a").write_bytes(events(0, 5).rstrip())
    db.load(b"", "a")
    Path("a").rename("renamed")
    Path("packed.gz").write_bytes(gzip.compress(events(0, 5)))
    done = db.load(b"", "renamed", "packed.gz", stages=[{"map": {"stream_maps": {"events": {"new": "1"}}}}])
    assert done.counts == {"read": 10, "already_loaded": 10}
    assert "--reload" in done.stderr

    Path("renamed").write_bytes(events(0, 8))
    assert db.load(b"", "renamed").counts == {"read": 8, "written": 3, "already_loaded": 5}
    Path("renamed").write_bytes(events(10, 18))
    db.load(b"", "renamed")
    assert db.ids() == [*range(8), *range(10, 18)]
    assert db.load(b"", "renamed", "--reload").counts == {"read": 8, "written": 8}


def test_a_glob_adds_only_its_new_files(db):
    for day in range(3):
        Path(f"{2 - day}.jsonl").write_bytes(events(day * 50_000, (day + 1) * 50_000))
        assert db.load(b"", "*.jsonl").counts["written"] == 50_000
    assert db.query("SELECT count(DISTINCT id), count(*) FROM events") == [(150_000, 150_000)]


def test_a_file_that_only_starts_alike_is_loaded_into_every_table(db):
    for last in (10, 11):
        Path("a").write_bytes(lines({"id": 1, "tenant": "a"}, {"id": last, "tenant": "b"}))
        db.load(b"", "a", "--chunk-size", 5, stages=[SPLIT], commit_interval_ms=0)
    assert db.ids("a_events") == [1, 1]


def test_a_grown_json_array_adds_its_new_records(db):
    for count in (2, 3):
        Path("a.json").write_text(json.dumps([{"id": n} for n in range(count)], indent=2))
        db.load(b"", "a.json", format="json")
    assert db.ids() == [0, 1, 2]


@pytest.mark.parametrize("rejects", [False, True])
def test_a_cut_off_file_goes_on_once_it_is_whole(db, rejects):
    Path("a").write_bytes(events(0, 5)[:-9])
    db.load(b"", "a", status=0 if rejects else 1, rejects=rejects)
    Path("a").write_bytes(events(0, 7))
    db.load(b"", "a")
    assert db.ids() == list(range(7))


def test_a_dropped_table_is_loaded_again(db):
    Path("a").write_bytes(events(0, 3))
    db.load(b"", "a", stages=[SPLIT])
    db.query("DROP TABLE t1_events")
    assert db.load(b"", "a", stages=[SPLIT]).summary["streams"] == {"t0_events": 0, "t1_events": 1, "t2_events": 0}


def test_an_old_archive_does_not_retire_newer_rows(db):
    Path("old").write_bytes(lines(schema(), {"type": "ACTIVATE_VERSION", "stream": "s", "version": 1}, record(id=1)))
    db.load(b"", "old", format="singer")
    db.load([schema(), record(id=2)])
    db.load(b"", "old", format="singer")
    assert db.ids("s") == [1, 2]


def test_stdin_is_skipped_only_under_its_load_id(db):
    db.load(events(0, 2))
    db.load(events(0, 2))
    db.load(events(2, 4), "--load-id", "monday's")
    db.load(events(2, 5), "--load-id", "monday's")
    for other in (events(7, 12), events(2, 3)):
        assert "used before, for other text" in db.load(other, "--load-id", "monday's", status=1).stderr
    assert db.ids() == [0, 0, 1, 1, 2, 3, 4]


def test_state_is_printed_once_its_rows_are_committed(db):
    with start(db.command(format="singer", commit_interval_ms=10)) as load:
        for n in range(3):
            feed(load, schema(), record(id=n))
            assert db.ids("s") == list(range(n + 1))
        assert load.communicate() == (b"", b"")


@pytest.mark.parametrize("mode", ["append", "upsert"])
def test_a_killed_load_resumes(db, mode):
    rng = random.Random(mode)
    count = 120_000
    states = ({"type": "STATE", "value": n} if n % 50 == 49 else record(id=n, tenant=f"t{n % 5}") for n in range(count))
    Path("a").write_bytes(lines(schema(), *states))
    words = db.command("a", "--chunk-size", 9000, format="singer", stages=[SPLIT], mode=mode, commit_interval_ms=0)
    for _ in range(8):
        with start(words) as load:
            time.sleep(rng.uniform(0.01, 0.12))
            load.kill()
            confirmed = max(map(int, load.stdout.read().split(b"\n")[:-1]), default=0)
        assert sum(n < confirmed for table in db.tables() for n in db.ids(table)) == confirmed - confirmed // 50
    subprocess.run(words, capture_output=True, check=True)
    assert sorted(n for table in db.tables() for n in db.ids(table)) == [n for n in range(count) if n % 50 != 49]


@pytest.mark.parametrize("files", [["a", "b"], ["a", "a"]])
def test_two_loads_at_once(db, files):
    Path("a").write_bytes(events(0, 60_000))
    Path("b").write_bytes(events(60_000, 120_000))
    commands = [
        db.command(name, "--chunk-size", 9000, stages=[SPLIT], schema="new", commit_interval_ms=0) for name in files
    ]
    for load in [start(words) for words in commands]:
        errors = load.communicate()[1]
        assert load.returncode == 0, errors
    assert sorted(n for t in range(3) for n in db.ids(f"new/t{t}_events")) == list(range(60_000 * len(set(files))))


def test_columns_that_another_load_made_meanwhile_keep_their_types(db):
    with start(db.command(format="singer", commit_interval_ms=10)) as load:
        feed(load, schema(), record(id=1, n=1))
        db.load([schema(), record(id=2, n=1.5, text="x", flag=True)])
        feed(load, record(id=3, n=2, text=7, flag="maybe"), record(id=4, n=2**60))
        load.communicate()
    assert db.rows("s")[2:] == [
        {"id": 3, "n": 2, "text": "7", "_unmapped_data": {"flag": "maybe"}},
        {"id": 4, "_unmapped_data": {"n": 2**60}},
    ]


@pytest.mark.parametrize(
    ("url", "status", "cause"),
    [
        ("postgresql://guarded:s3cret@/postgres?host={folder}", 1, "password authentication failed"),
        ("host={folder}/nowhere password=s3cret", 1, "cannot connect"),
        ("postgresql://guarded:x@s3cret@%2Fnowhere/postgres", 2, "percent-encode"),
        ("postgresql://guarded:s3cret/x@/postgres?host={folder}", 2, "percent-encode"),
        ("postgresql://guarded:s3cret%@/postgres?host={folder}", 2, "percent-encode"),
        ("postgresql+psycopg://guarded:s3cret@/postgres", 2, "not a PostgreSQL connection string"),
    ],
)
def test_a_refused_connection_names_no_password(db, url, status, cause):
    done = db.load([{"id": 1}], url=url.format(folder=db.server.folder), status=status)
    assert cause in done.stderr
    assert "s3cret" not in done.stderr + "".join(path.read_text() for path in Path().glob("summary.json"))


def test_a_missing_privilege_leaves_nothing_half_applied(db):
    db.query(f"CREATE ROLE {db.name} LOGIN; GRANT CREATE ON SCHEMA public TO {db.name}; CREATE TABLE b (id bigint)")
    db.query(f"GRANT INSERT ON b TO {db.name}")
    messages = [schema("a"), record("a", id=1), schema("b"), record("b", id=1), {"type": "STATE", "value": 1}]
    done = db.load(messages, url=db.server.url(db.name, user=db.name), status=1)
    assert 'table "public"."b": must be owner' in done.stderr
    assert (done.stdout, db.tables(), db.rows("b")) == (b"", ["b"], [])


def test_a_server_that_goes_away_ends_the_load_and_the_next_completes_it(db):
    words = db.command("--load-id", "x", format="singer", mode="append", commit_interval_ms=10)
    with start(words) as load:
        feed(load, schema(), record(id=-1))
        db.server.crash()
        try:
            printed, errors = load.communicate(archive(100) + lines({"type": "STATE", "value": 2}))
        finally:
            db.server.start()
    assert (load.returncode, printed) == (1, b"")
    assert b"once the server is back" in errors
    whole = lines(schema(), record(id=-1), {"type": "STATE", "value": "fed"}) + archive(100)
    db.load(whole, "--load-id", "x", format="singer", mode="append")
    assert db.ids("s") == list(range(-1, 100))
