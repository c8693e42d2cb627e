"""What is PostgreSQL's own: its types, limits, privileges and failures."""

import hashlib
import json
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from ipaddress import IPv4Address
from pathlib import Path
from uuid import UUID

import psycopg
import pytest
from destination import UNMAPPED, feed, managed, start
from harness import archive, execute, lines, record, schema


def test_events_get_flat_typed_columns_in_order_of_appearance(db):
    db.load(
        [
            {"userID": 1, "context": {"pageTitle": "é", "empty": {}}, "never": None, "tags": []},
            {"timestamp": "2024-01-02T03:04:05.678+01:00", "ok": True, "day": "2024-01-02", "total": 1.0},
        ]
    )
    assert list(db.columns().items()) == [
        ("user_id", "bigint"),
        ("context_page_title", "text"),
        ("tags", "jsonb"),
        ("timestamp", "timestamp with time zone"),
        ("ok", "boolean"),
        ("day", "date"),
        ("total", "double precision"),
    ]
    moment = datetime(2024, 1, 2, 2, 4, 5, 678000, timezone.utc)
    assert db.rows() == [
        {"user_id": 1, "context_page_title": "é", "tags": []},
        {"timestamp": moment, "ok": True, "day": date(2024, 1, 2), "total": 1.0},
    ]
    [(index,)] = db.query("SELECT indexdef FROM pg_indexes WHERE tablename = 'events'")
    assert index.endswith('btree ("timestamp")')


@pytest.mark.parametrize(
    ("first", "later", "stored", "is_unmapped"),
    [
        ("5", '"n/a"', None, True),
        ("5", '"12"', 12, False),
        ("5", '"007"', None, True),
        ("5", "1e3", 1000, False),
        ("5", "true", 1, False),
        ("5", str(2**64), 2**64, False),
        ("1.5", "0.12345678901234567890123", 0.12345678901234568, True),
        ("1.5", "0.30000000000000004", 0.30000000000000004, False),
        ("1.5", str(2**60), 2**60, False),
        ("1.5", str(10**20), 1e20, False),
        ("1.5", "1e999", None, True),
        ("1.5", '"NaN"', None, True),
        ("true", '"t"', None, True),
        ("true", '"false"', False, False),
        ("true", "2", None, True),
        ('"a"', '"2024-01-02T03:04:05.123456789+01:00"', "2024-01-02T03:04:05.123456789+01:00", False),
        ('"a"', "1.10", "1.10", False),
        ('"a"', '"x\\u0000y"', None, True),
        ('"a"', '"x\\\\u0000y"', "x\\u0000y", False),
        ('"a"', '"\\ud800"', None, True),
        ('"a"', '"\\ud83d\\ude00"', "😀", False),
        (str(2**64), "7", 7, False),
        ("[]", '[{"a\\u0000":1}]', None, True),
        ("[]", "[1e999999]", None, True),
        ("[]", '"a"', "a", False),
        ('"2024-01-02T03:04:05Z"', '"1969-01-02"', datetime(1969, 1, 2, tzinfo=timezone.utc), False),
        ('"2024-01-02T03:04:05Z"', '"0000-01-02T00:00:00Z"', None, True),
        (
            '"2024-01-02T03:04:05Z"',
            '"2024-01-02T00:00:00.0000019Z"',
            datetime(2024, 1, 2, 0, 0, 0, 1, timezone.utc),
            True,
        ),
    ],
)
def test_a_conflict_is_converted_only_if_nothing_is_lost(db, first, later, stored, is_unmapped):
    db.load(f'{{"id":1,"v":{first}}}\n{{"id":2,"v":{later}}}'.encode())
    row = db.rows()[1]
    assert row.get("v") == stored
    assert row.get(UNMAPPED) == ({"v": json.loads(later, parse_float=Decimal)} if is_unmapped else None)
    assert db.columns().get(UNMAPPED) == ("json" if is_unmapped else None)


def test_only_an_integer_column_that_nobody_asked_for_widens(db):
    db.query("CREATE TABLE events (own bigint)")
    events = [{"own": 1, "hinted": 1, "__sql_type_hinted": "bigint"}, {"own": 1.5, "hinted": 1.5}]
    db.load(events)
    db.load([{"n": 1}, {"n": 1.5}], stages=managed(widen=False))
    db.load([schema(n="integer"), record(id=1, n=1.5)])
    assert set(db.columns().values()) == {"bigint", "json"}
    assert db.rows("s") == [{"id": 1, UNMAPPED: {"n": Decimal("1.5")}}]
    db.load([schema(n="number"), record(id=1, n=1.5)])
    assert db.rows("s") == [{"id": 1, "n": 1.5}]


def test_settings_win_over_hints_which_win_over_the_schema(db):
    hints = {
        "__sql_type_a": "date",
        "__sql_type_b": ["text", "NUMERIC(6, 2)"],
        "__sql_type_c": "int); DROP TABLE s; --",
    }
    nested = {"whole": {"k": 1, "__sql_type": "json"}, "rawBody": {"k": 2}, "o": {"p": "3", "__sql_type_p": "smallint"}}
    done = db.load(
        [schema(a="string", b="string", c="string"), record(id=1, a="1", b="1.5", c="x", **hints, **nested)],
        stages=managed(column_types={"a": "integer", "rawBody": "jsonb"}),
    )
    types = {"a": "integer", "b": "numeric(6,2)", "c": "text", "whole": "json", "raw_body": "jsonb", "o_p": "smallint"}
    assert db.columns("s") == {"id": "bigint", "tenant": "text", **types}
    assert db.rows("s") == [{"id": 1, "a": 1, "b": 1.5, "c": "x", "whole": {"k": 1}, "raw_body": {"k": 2}, "o_p": 3}]
    assert done.summary["notices"] == {"bad_type_hints": 1}


def test_decimals_keep_their_digits(db):
    numbers = ["0", "-0.00", "1.10", "1e-7", "12345.678", "-1E+9", "0.00001230", "9" * 40 + ".5", "10000", "0e9"]
    text = "".join(f'{{"id":{at},"n":{number}}}\n' for at, number in enumerate(numbers))
    db.load(text.encode(), stages=managed(column_types={"n": "numeric"}))
    assert db.query("SELECT n::text FROM events ORDER BY id") == [
        db.query(f"SELECT '{n}'::numeric::text")[0] for n in numbers
    ]


def test_names_are_text_and_stay_apart(db):
    long = "é" * 31 + "x"
    event = {"xmin": 1, "select": 2, 'a"); DROP TABLE events; --': 3, long + "1": 4, long + "2": 5, "": 6, "?!": 7}
    event |= {"_distributary_order": 8, "nul\0\ud800": 9}
    db.load([event, event], stages=managed(primary_key="xmin"))
    [row] = db.rows()
    assert list(row.values()) == list(event.values())
    assert {"_xmin", "select", "_unnamed", "column_" + hashlib.md5(b"?!").hexdigest()} < set(row)


@pytest.mark.parametrize("value", [7, "x" * 23, "abcdefghijklmnopqrstuvwxyz012345", "x" * 500, [1], True])
def test_a_row_past_the_size_limit_keeps_its_excess(db, value):
    event = {f"c{n}": value if n % 7 else False for n in range(1700)} | {"id": 1}
    db.load([event, event], stages=managed(primary_key="id"))
    [row] = db.rows(order="id")
    assert len(db.columns()) == 1500
    assert row.pop(UNMAPPED) | row == event
    assert len(row) > 300


def test_a_table_that_exists_keeps_its_types(db):
    cases = {
        "smallint": (7, 7, 70000),
        "real": (0.5, 0.5, 1e300),
        "numeric(4,2)": (12.5, Decimal("12.50"), 123.4),
        "varchar(3)": ("äöü", "äöü", "long"),
        "date": ("2024-02-29", date(2024, 2, 29), "2023-02-29"),
        "timestamp(0)": ("2024-01-02 03:04+01:00", datetime(2024, 1, 2, 2, 4), "soon"),
        "uuid": (str(UUID(int=2**100)), UUID(int=2**100), "x" * 36),
        "inet": ("192.0.2.1", IPv4Address("192.0.2.1"), "nowhere"),
        "time": ("03:04:05", time(3, 4, 5), "25:00"),
        "interval": ("1 day", timedelta(days=1), "a while"),
        "bit(2)": ("10", "10", "101"),
        "varchar(2)[]": (['"\\', None], ['"\\', None], ["long"]),
        "mood": ("glad", "glad", "'); DROP TABLE events; --"),
        "long": (1, 1, -1),
    }
    names = [f"c{at}" for at in range(len(cases))]
    db.query("CREATE TYPE mood AS ENUM ('glad'); CREATE DOMAIN long AS integer CHECK (VALUE > 0)")
    db.query(f"CREATE TABLE events (id integer, {', '.join(map(' '.join, zip(names, cases, strict=True)))})")
    before = db.columns()
    good, stored, bad = (dict(zip(names, values, strict=True)) for values in zip(*cases.values(), strict=True))
    db.load([{"id": 1} | good, {"id": 2} | bad])
    assert db.columns() == before | {UNMAPPED: "json"}
    assert db.rows() == [{"id": 1} | stored, {"id": 2, UNMAPPED: json.loads(json.dumps(bad), parse_float=Decimal)}]


@pytest.mark.parametrize("key", [None, "id"])
def test_a_table_fills_in_its_own_columns(db, key):
    db.query(
        "CREATE TABLE events (id integer NOT NULL, row serial PRIMARY KEY, note text DEFAULT 'none',"
        " twice integer GENERATED ALWAYS AS (2 * id) STORED)"
    )
    events = [{"id": 1}, {"id": 2, "note": "own"}, {"id": 3, "note": None, "twice": 0}, {"note": "no id"}]
    done = db.load(events, stages=managed(primary_key=key), rejects=True)
    rows = db.rows()
    assert sorted(row.pop("row") for row in rows) == [1, 2, 3]
    assert rows == [
        {"id": 1, "note": "none", "twice": 2},
        {"id": 2, "note": "own", "twice": 4},
        {"id": 3, "twice": 6, UNMAPPED: {"twice": 0}},
    ]
    assert done.counts == {"read": 4, "written": 3, "rejected": 1}


def test_a_pipeline_s_own_flatten_names_the_columns(db):
    ids = {"messageId": "m", "anonymousId": "a"}
    db.load([{"aB": {"c": {"d": 1}}, "list": [1], **ids}], stages=[{"flatten": {"max_depth": 1}}])
    assert db.rows(order="3") == [{"aB__c": {"d": 1}, "list": [1], **ids}]
    assert db.query("SELECT count(*) FROM pg_constraint WHERE conrelid = 'events'::regclass") == [(1,)]


def test_explain_shows_tables_without_a_server(db):
    words = db.command("-", url="host=/nowhere")
    words = [words[0], "explain", words[2], "-"]
    shown = execute(words, b'{"userId": 1, "at": "2024-01-02T03:04:05Z"}').stdout.decode()
    assert "table public.events\n    user_id  bigint\n    at       timestamptz\n" in shown


def test_a_key_too_long_to_index_is_bad(db):
    assert "longer than" in db.load([{"id": "é" * 2000}], stages=managed(primary_key="id"), status=1).stderr


def test_the_name_can_give_the_schema(db):
    names = ["Shop-line-items", "plain", "pg_catalog-x"]
    db.load([message for name in names for message in (schema(name), record(name, id=1))], schema_from_name=True)
    assert db.ids("shop/line_items") == db.ids("plain") == db.ids("_pg_catalog/x") == [1]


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


@pytest.mark.parametrize("constraint", ["", "UNIQUE"])
def test_an_upsert_updates_its_row_in_place(db, constraint):
    db.query(f"CREATE TABLE events (row serial PRIMARY KEY, id char(2) {constraint}, n bigint DEFAULT 0, note text)")
    db.query("CREATE TABLE children (parent integer REFERENCES events ON DELETE CASCADE)")
    db.query("INSERT INTO events VALUES (7, 'a', 1, 'old'); INSERT INTO children VALUES (7)")
    db.load([{"id": "a", "n": 2}, {"id": "a "}], stages=managed(primary_key="id"))
    assert (db.rows(), db.count("children")) == ([{"row": 7, "id": "a ", "n": 0}], 1)


def test_a_load_that_is_killed_while_it_waits_for_a_lock_leaves_no_queue(db):
    db.load([{"id": 1}])
    with psycopg.connect(db.url) as reader, start(db.command()) as load:
        reader.execute("SELECT FROM events")
        load.stdin.write(lines({"new": 1}))
        load.stdin.close()
        while db.query("SELECT count(*) FROM pg_locks WHERE NOT granted") == [(0,)]:
            assert load.poll() is None
        load.kill()
        db.query("SET lock_timeout = '20s'; SELECT FROM events")
    assert list(db.columns()) == ["id"]
