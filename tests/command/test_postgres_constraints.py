"""Tables with rules of their own: constraints, triggers, partitions and identity columns."""

import json
import random
from contextlib import closing
from pathlib import Path

import pytest
from destination import UNMAPPED, managed
from harness import lines, record, schema
from postgres_relay import PostgresRelay

KEYED = managed(primary_key="id")
TABLE = "CREATE TABLE events (id bigint PRIMARY KEY, v text {})"
NAMES = "CREATE TABLE names (name text PRIMARY KEY); INSERT INTO names SELECT 'v' || generate_series(0, 99);"
TAKEN = "; INSERT INTO events VALUES (-1, 's3cret')"
FUNCTION = (
    "CREATE FUNCTION guard() RETURNS trigger LANGUAGE plpgsql AS"
    " $$ BEGIN IF NEW.v = 's3cret' THEN RAISE 'not %', NEW.v {}; END IF; RETURN NEW; END $$;"
)
TRIGGER = TABLE.format("") + "; CREATE TRIGGER t BEFORE INSERT ON events FOR EACH ROW EXECUTE FUNCTION guard()"
DEFERRED = "DEFERRABLE INITIALLY DEFERRED"
RULES = {
    "check": (TABLE.format("CONSTRAINT rule CHECK (v LIKE 'v%')"), 'check constraint "rule"'),
    "foreign key": (NAMES + TABLE.format("CONSTRAINT rule REFERENCES names"), 'foreign key constraint "rule"'),
    "unique": (TABLE.format("CONSTRAINT rule UNIQUE") + TAKEN, 'unique constraint "rule"'),
    "exclusion": (TABLE.format(", CONSTRAINT rule EXCLUDE (v WITH =)") + TAKEN, 'exclusion constraint "rule"'),
    "trigger": (FUNCTION.format("") + TRIGGER, "guard()"),
    "trigger with a code": (FUNCTION.format("USING ERRCODE = '23514', CONSTRAINT = NEW.v") + TRIGGER, "guard()"),
    "failing cast": (TABLE.format(", n integer GENERATED ALWAYS AS (ltrim(v, 'v')::integer) STORED"), "22P02"),
    "partition": (
        "CREATE TABLE events (id bigint, v text) PARTITION BY RANGE (v);"
        "CREATE TABLE part PARTITION OF events FOR VALUES FROM ('v') TO ('w')",
        "no partition",
    ),
    "deferred foreign key": (NAMES + TABLE.format(f"CONSTRAINT rule REFERENCES names {DEFERRED}"), '"rule"'),
    "deferred unique": (TABLE.format(f"CONSTRAINT rule UNIQUE {DEFERRED}") + TAKEN, '"rule"'),
    "deferred trigger": (
        FUNCTION.format("")
        + TABLE.format("")
        + f"; CREATE CONSTRAINT TRIGGER t AFTER INSERT ON events {DEFERRED} FOR EACH ROW EXECUTE FUNCTION guard()",
        "guard()",
    ),
}


def rejected_lines():
    return [json.loads(line)["line"] for line in Path("bad.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("mode", ["append", "upsert"])
@pytest.mark.parametrize("rule", RULES)
def test_a_refused_row_names_its_line_and_obeys_the_reject_file(db, rule, mode):
    statements, cause = RULES[rule]
    db.query(statements)
    bad = {6, 7, 30}
    Path("in.jsonl").write_bytes(lines(*({"id": n, "v": "s3cret" if n in bad else f"v{n}"} for n in range(1, 41))))
    stopped = db.load(b"", "in.jsonl", stages=KEYED, mode=mode, status=1)
    assert stopped.stderr.startswith("in.jsonl:6: error: ")
    assert cause in stopped.stderr
    assert "s3cret" not in stopped.stderr + json.dumps(stopped.summary)
    assert all(n < 6 for n in db.ids())

    done = db.load(b"", "in.jsonl", stages=KEYED, mode=mode, rejects=True)
    assert "s3cret" not in done.stderr + json.dumps(done.summary)
    assert (rejected_lines(), done.counts["rejected"]) == (sorted(bad), 3)
    assert [n for n in db.ids() if n > 0] == [n for n in range(1, 41) if n not in bad]


def test_row_level_security_refuses_a_row(db):
    db.query(f"CREATE ROLE {db.name} LOGIN; GRANT CREATE ON SCHEMA public TO {db.name};" + TABLE.format(""))
    db.query(f"GRANT ALL ON events TO {db.name}; ALTER TABLE events ENABLE ROW LEVEL SECURITY")
    db.query("CREATE POLICY odd ON events USING (id % 2 = 1)")
    db.load([{"id": n} for n in range(1, 5)], url=db.server.url(db.name, user=db.name), rejects=True)
    assert (db.ids(), rejected_lines()) == ([1, 3], [2, 4])


def test_what_fails_whatever_the_rows_are_ends_the_run(db):
    db.query("CREATE FUNCTION shut() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'shut'; END $$")
    db.query(TABLE.format("") + "; CREATE TRIGGER t BEFORE INSERT ON events EXECUTE FUNCTION shut()")
    assert "shut()" in db.load([{"id": 1}, {"id": 2}], rejects=True, status=1).stderr
    assert db.ids() == []


@pytest.mark.parametrize("constraint", ["PRIMARY KEY", ""])
@pytest.mark.parametrize("seed", range(4))
def test_the_table_is_as_if_rows_were_loaded_one_by_one(db, seed, constraint):
    chance = random.Random(seed)
    db.query(f"CREATE TABLE events (id bigint {constraint}, n bigint CHECK (n > 0), note text DEFAULT 'none')")
    events, expected, last_lines = [], {}, {}
    for line in range(1, 300):
        event = {"id": chance.randrange(40), "n": line if chance.random() > 0.1 * (seed + 1) else -line}
        event |= chance.choice([{}, {}, {"note": "own"}, {"_sdc_deleted_at": "2024-01-01T00:00:00Z"}])
        events.append(event)
        last_lines[event["id"]] = line
        if "_sdc_deleted_at" in event:
            expected.pop(event["id"], None)
        elif event["n"] > 0:
            expected[event["id"]] = {"note": "none"} | event
    done = db.load(events, stages=KEYED, rejects=True)
    assert db.rows() == [expected[key] for key in sorted(expected)]
    bad = {line for line, event in enumerate(events, 1) if event["n"] < 0 and "_sdc_deleted_at" not in event}
    assert bad & set(last_lines.values()) <= set(rejected_lines()) <= bad
    assert sum(done.counts.get(name, 0) for name in ("written", "superseded", "rejected")) == len(events)


@pytest.mark.parametrize(("every", "most_queries"), [(1, 2200), (2, 3200), (1000, 150)])
def test_queries_grow_with_the_bad_rows(db, every, most_queries):
    db.query("CREATE TABLE events (id bigint PRIMARY KEY, ok boolean CHECK (ok))")
    queries = []
    with closing(PostgresRelay(db.server, lambda query: queries.append(query) or query)) as relay:
        events = [{"id": n, "ok": n % every != 0} for n in range(2000)]
        db.load(events, stages=KEYED, rejects=True, url=relay.url(db.name))
    assert db.count("events") == 2000 - 2000 // every
    assert len(queries) < most_queries


def family(db, reference):
    db.query("CREATE TABLE parents (id bigint PRIMARY KEY, tenant text)")
    db.query(
        f"CREATE TABLE children (id bigint PRIMARY KEY, tenant text, parent bigint REFERENCES parents {reference})"
    )
    children = [record("children", id=n, parent=n % 2) for n in range(20)]
    return [schema("parents"), schema("children"), record("parents", id=0), record("parents", id=1), *children]


@pytest.mark.parametrize("reference", ["", DEFERRED])
def test_a_child_finds_the_parent_that_came_before_it(db, reference):
    messages = [*family(db, reference), record("children", id=20, parent=9)]
    db.load(messages, rejects=True)
    assert (db.ids("children"), rejected_lines()) == (list(range(20)), [len(messages)])


@pytest.mark.parametrize("reference", ["ON DELETE CASCADE", DEFERRED])
def test_replacing_a_parent_keeps_the_children_of_the_same_run(db, reference):
    messages = family(db, reference)
    db.load(messages, mode="replace")
    db.load([*messages, record("children", id=20, parent=9)], mode="replace", rejects=True)
    assert (db.ids("children"), rejected_lines()) == (list(range(20)), [len(messages) + 1])


def test_a_parent_is_deleted_after_its_children(db):
    messages = family(db, "")
    db.load(messages)
    gone = {"_sdc_deleted_at": "2024-01-01T00:00:00Z"}
    deletions = [record("children", id=n, **gone) for n in range(0, 20, 2)]
    db.load([*messages[:2], *deletions, record("parents", id=0, **gone), record("parents", id=1, **gone)], rejects=True)
    assert (db.ids("parents"), db.ids("children"), rejected_lines()) == ([1], list(range(1, 20, 2)), [14])


def test_tables_that_refer_to_each_other_load_together(db):
    db.query("CREATE TABLE teams (id bigint PRIMARY KEY, tenant text, head bigint)")
    db.query(
        f"CREATE TABLE staff (id bigint PRIMARY KEY, tenant text, team bigint REFERENCES teams,"
        f" boss bigint REFERENCES staff {DEFERRED})"
    )
    db.query(f"ALTER TABLE teams ADD FOREIGN KEY (head) REFERENCES staff {DEFERRED}")
    staff = [record("staff", id=1, team=1), record("staff", id=2, team=1, boss=9), record("staff", id=3, team=9)]
    db.load([schema("staff"), schema("teams"), record("teams", id=1, head=1), *staff], rejects=True)
    assert (db.ids("teams"), db.ids("staff"), rejected_lines()) == ([1], [1], [5, 6])


def test_a_table_with_deferred_checks_can_change_between_its_rows(db):
    db.query(NAMES)
    db.load([{"id": 0, "v": "v0", "n": 0}], stages=KEYED)
    db.query(f"ALTER TABLE events ADD FOREIGN KEY (v) REFERENCES names {DEFERRED}")
    db.load([{"id": 1, "v": "v1", "n": 1}, {"id": 2, "v": "v2", "n": 1.5, "new": True}], stages=KEYED)
    assert [row["n"] for row in db.rows()] == [0, 1, 1.5]


IDENTITY = "bigint GENERATED ALWAYS AS IDENTITY"


def test_an_identity_may_be_the_key(db):
    db.query(f"CREATE TABLE events (id {IDENTITY} PRIMARY KEY, v text)")
    db.load([{"id": 7, "v": "old"}], stages=KEYED)
    db.load([{"id": 7, "v": "new"}, {"id": 8}], stages=KEYED)
    assert db.rows() == [{"id": 7, "v": "new"}, {"id": 8}]


@pytest.mark.parametrize("constraint", ["UNIQUE", ""])
def test_an_upsert_leaves_an_identity_and_keeps_a_value_that_differs(db, constraint):
    db.query(f"CREATE TABLE events (id bigint {constraint}, row {IDENTITY}, n bigint CHECK (n > 0))")
    db.load([{"id": 1}, {"id": 2, "row": 20}, {"id": 3, "row": 30}], stages=KEYED)
    same = db.load([{"id": 1, "n": 1}, {"id": 2, "row": 20, "n": 2}], stages=KEYED)
    assert (same.stderr, list(db.columns())) == ("", ["id", "row", "n"])

    done = db.load([{"id": 2, "row": 20, "n": 2}, {"id": 3, "row": 31, "n": 3}], stages=KEYED)
    assert "GENERATED ALWAYS" in done.stderr
    db.load([{"id": 1, "row": 11, "n": "x"}, {"id": 4, "row": 40}, {"id": 4, "n": -1}], stages=KEYED, rejects=True)
    assert db.rows() == [
        {"id": 1, "row": 1, UNMAPPED: {"n": "x", "row": 11}},
        {"id": 2, "row": 20, "n": 2},
        {"id": 3, "row": 30, "n": 3, UNMAPPED: {"row": 31}},
        {"id": 4, "row": 40},
    ]


def test_an_identity_that_is_by_default_takes_the_record_s_value(db):
    db.query("CREATE TABLE events (id bigint PRIMARY KEY, row bigint GENERATED BY DEFAULT AS IDENTITY)")
    for row in (5, 6):
        db.load([{"id": 1, "row": row}], stages=KEYED)
    assert db.rows() == [{"id": 1, "row": 6}]
