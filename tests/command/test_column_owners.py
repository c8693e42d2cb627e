"""A column holds one field: which member gets which column, and the names that settings use for them."""

import itertools
import json
import re

import pyarrow
import pytest
from deltalake import write_deltalake
from destination import UNMAPPED, feed, managed, start
from drifting_events import owners
from harness import lines, of_type, parse, record, run, schema

HASHED = re.compile(r"(.*)_[0-9a-f]{8}")


def by_path(out, table="events", order="1"):
    paths = owners(out, table)
    return [{paths.get(name, name): value for name, value in row.items()} for row in out.rows(table, order)]


def column_of(out, path, table="events"):
    (column,) = (name for name, owner in owners(out, table).items() if owner == path)
    return column


def as_singer(records, **settings):
    done = run({"input": {"format": "jsonl"}, "stages": managed(**settings)}, stdin=lines(*records))
    return [message["record"] for message in of_type(parse(done.stdout), "RECORD")]


def test_each_path_gets_a_column_and_one_warning(out):
    event = {"aB": 2, "a.b": 3, "a": {"b": 4}, "a_b": 1, UNMAPPED: 5, "_sdc_table_version": 6}
    done = out.load([event, event])
    assert by_path(out) == [{"a_b": 1, "aB": 2, "a\\.b": 3, "a.b": 4, UNMAPPED: 5, "_sdc_table_version": 6}] * 2
    assert [name for name in out.columns() if not HASHED.fullmatch(name)] == ["a_b"]
    warning = f'the member a.b gets the column "{column_of(out, "a.b")}", as a_b has the column "a_b"'
    assert done.stderr.count(warning) == 1


@pytest.mark.parametrize(
    ("members", "owned"),
    [
        ({"user_id": 1, "userId": 2, "user": {"id": 3}}, 1),
        ({"userId": 2, "UserID": 4, "user": {"id": 3}}, 4),
        ({"user_id": None, "user": {"id": 3}, "other": 0}, None),
        ({"user_id": None, "userId": 2, "UserID": 2}, 2),
    ],
)
def test_the_owner_is_spelled_as_the_name_or_else_the_shallowest_and_lowest(members, owned):
    rows = [as_singer([dict(order)])[0] for order in itertools.permutations(members.items())]
    assert rows == [rows[0]] * len(rows)
    assert rows[0].get("user_id") == owned


def test_twins_share_a_column_until_they_differ_and_then_stay_apart(out):
    out.load([{"i": 1, "userId": 1}, {"i": 2, "user_id": 2}, {"i": 3, "user_id": 3, "userId": 3}])
    assert list(out.columns()) == ["i", "user_id"]
    out.load([{"i": 4, "user_id": 40, "userId": 4}])
    out.load([{"i": 5, "user_id": 50}, {"i": 6, "UserID": 6}])
    assert [row.get("userId") for row in by_path(out)] == [1, 2, 3, 4, None, 6]
    assert [row.get("user_id") for row in by_path(out)] == [None, None, None, 40, 50, None]


def test_twins_that_a_schema_declares_have_their_own_types_and_the_key_keeps_its_name(out):
    declared = schema(user_id="integer", userId="string") | {"key_properties": ["userId"]}
    declared["schema"]["properties"]["user"] = {"type": "object", "properties": {"id": {"type": "integer"}}}
    out.load([declared, record(userId="a", user_id=1), record(userId="b", user_id=1)])
    assert by_path(out, "s", "user_id") == [{"userId": "a", "user_id": 1}, {"userId": "b", "user_id": 1}]
    assert column_of(out, "userId", "s") == "user_id"
    assert HASHED.fullmatch(column_of(out, "user.id", "s"))


@pytest.mark.parametrize(
    ("key", "keys"), [("user_id", [1, 2]), ("user.id", [7]), ("userId", [8]), (["userId", "user_id"], [1, 2])]
)
def test_the_key_has_the_column_of_its_own_path(out, key, keys):
    out.load([{"user": {"id": 7}, "userId": 8, "user_id": n} for n in (1, 2)], stages=managed(primary_key=key))
    assert [row["user_id"] for row in out.rows(order="user_id")] == keys


def test_a_key_takes_its_column_from_a_twin_but_not_from_another_field(out):
    out.load([{"Id": 1}], stages=managed(primary_key="id"))
    out.load([{"Id": 1, "id": 2}], stages=managed(primary_key="id"))
    assert by_path(out) == [{"id": 1}, {"id": 2, "Id": 1}]
    out.forget()
    events = [{"user": {"id": 7}}, {"user": {"id": 7}, "user_id": 1}]
    assert "holds the member user.id" in out.load(events, stages=managed(primary_key="user_id"), status=1).stderr


@pytest.mark.parametrize(
    ("key", "column", "member"),
    [("id", "id", "id"), ("id", "id", "Id"), ("userId", "user_id", "userId"), ("user.id", "user_id", "user.id")],
)
def test_column_names_does_not_give_the_column_of_the_key_away(out, key, column, member):
    events = [{"legacy": 9} | ({"user": {"id": n}} if member == "user.id" else {member: n}) for n in (1, 2)]
    stages = managed(primary_key=key, column_names={"legacy": column})
    assert "the member legacy gets the column" in out.load(events, stages=stages).stderr
    out.load(events[:1], stages=stages)
    assert by_path(out, order=column) == [{member: 1, "legacy": 9}, {member: 2, "legacy": 9}]
    assert column_of(out, member) == column


@pytest.mark.parametrize("declared", [{}, {"legacy": "integer"}])
def test_column_names_does_not_give_the_column_of_a_declared_key_away(out, declared):
    messages = [schema(**declared), record(id=1, legacy=9), record(id=2, legacy=9)]
    out.load(messages, stages=managed(column_names={"legacy": "id"}))
    assert by_path(out, "s", "id") == [{"id": 1, "legacy": 9}, {"id": 2, "legacy": 9}]


def test_column_names_does_not_give_the_column_of_a_stored_key_away(db):
    db.query("CREATE TABLE events (id bigint PRIMARY KEY)")
    db.load([{"id": n, "legacy": 9} for n in (1, 2)], stages=managed(column_names={"legacy": "id"}))
    assert by_path(db) == [{"id": 1, "legacy": 9}, {"id": 2, "legacy": 9}]


@pytest.mark.parametrize(("key", "more"), [("id", {}), ("legacy", {"id": 0})])
def test_a_key_may_have_a_chosen_column(out, key, more):
    stages = managed(primary_key=key, column_names={"legacy": "id"})
    out.load([{"legacy": n} | more for n in (1, 2, 1)], stages=stages)
    assert [row["id"] for row in out.rows(order="id")] == [1, 2]


def test_column_names_chooses_a_name_that_no_other_member_takes(out):
    stages = managed(column_names={"votes.-1": "down", "votes.+1": "up"}, column_types={"down": "text"})
    out.load([{"i": 1, "up": 0, "votes": {"+1": 3}}, {"i": 2, "votes": {"-1": 4}}], stages=stages)
    assert out.rows() == [{"i": 1, column_of(out, "up"): 0, "up": 3}, {"i": 2, "down": "4"}]
    assert "is taken" in out.load([{}], stages=managed(column_names={"a": "x", "b": "x"}), status=2).stderr


@pytest.mark.parametrize(
    "stages",
    [
        [{"flatten": {"separator": "_"}}],
        [{"flatten": {"separator": "_", "max_depth": 1}}, {"flatten": {"separator": "_"}}],
        [{"flatten": {"separator": "_"}}, {"map": {"stream_maps": {"events": {"x": None}}}}],
        [{"flatten": {"max_key_length": 4}}],
    ],
)
def test_fields_stay_apart_through_any_flatten(out, stages):
    out.load([{"i": 1, "a": {"b": 1}}, {"i": 2, "a_b": 2, "long1": 3}, {"i": 3, "long2": 4, "x": None}], stages=stages)
    assert by_path(out) == [{"i": 1, "a.b": 1}, {"i": 2, "a_b": 2, "long1": 3}, {"i": 3, "long2": 4}]


def test_fields_stay_apart_when_the_destination_renames_them(out):
    event = {"xmin": 1, "_xmin": 2, "a b": 3, "a_b": 4, "x" * 250 + "+": 5, "x" * 250 + "-": 6, "": 7, "_unnamed": 8}
    out.load([event], stages=[{"flatten": {}}])
    assert by_path(out) == [{name or '""': value for name, value in event.items()}]


@pytest.mark.parametrize("names", [("ΚΩΔΙΚΟΣ", "κωδικος"), ("İl", "i̇l"), ("sıra", "sira"), ("ẞ", "ß"), ("ſ", "s")])
def test_names_that_a_reader_folds_together_clash(lake, names):
    lake.load([dict(zip(names, (1, 2), strict=True))], stages=[{"flatten": {}}])
    assert by_path(lake) == [{names[0]: 1, names[1]: 2}]
    assert sum(bool(HASHED.fullmatch(name)) for name in lake.columns()) == 1


def test_types_and_hints_go_to_the_member_that_they_name(out):
    event = {"user_id": 1, "user": {"id": 2}, "a_b": 3, "a": {"b": 4, "__sql_type_b": "text"}, "Id": 5, "id": 6}
    out.load([event], stages=managed(column_types={"user.id": "text", "Id": "text"}))
    assert by_path(out) == [{"user_id": 1, "user.id": "2", "a_b": 3, "a.b": "4", "Id": "5", "id": 6}]


def test_settings_follow_the_flatten_that_each_stream_has_passed(out):
    stages = [{"split": {"stream": "{k}"}}, {"flatten": {"streams": ["a"]}}, *managed(primary_key="shipTo.city")]
    out.load([{"k": k, "shipTo": {"city": "x"}} for k in "abab"], stages=stages)
    assert (out.rows("a"), out.rows("b")) == ([{"k": "a", "shipTo__city": "x"}], [{"k": "b", "ship_to_city": "x"}])


def test_the_last_free_column_does_not_go_to_whichever_member_is_first():
    members = {"b": 1, "a": {"a": 2}, "c": 3}
    for order in itertools.permutations(members.items()):
        assert as_singer([dict(order)], max_columns=2) == [{"b": 1, UNMAPPED: {"a_a": 2, "c": 3}}]


def test_members_take_over_the_columns_of_a_table_that_others_made(out):
    if out.output["type"] == "postgres":
        out.query("""CREATE TABLE events (a_b bigint, "userId" bigint); COMMENT ON COLUMN events.a_b IS 'mine'""")
    else:
        fields = [pyarrow.field("a_b", "int64", metadata={"comment": "mine"}), pyarrow.field("userId", "int64")]
        write_deltalake(out.root / "events", pyarrow.schema(fields).empty_table())
    out.load([{"a": {"b": 1}, "a_b": 2, "userId": 3}])
    out.load([{"aB": 4}, {"a_b": 5, "a": {"b": 6}}])
    nested = column_of(out, "a.b")
    assert out.rows() == [{"a_b": 2, "userId": 3, nested: 1}, {"a_b": 4}, {"a_b": 5, nested: 6}]
    assert owners(out) == {"a_b": "mine", "userId": "userId", nested: "a.b"}


def test_a_load_stops_if_another_has_given_its_column_away(out):
    out.load([schema(), record(id=0)])
    late = start(out.command(format="singer", commit_interval_ms=0))
    feed(late, schema(), record(id=1))
    out.load([schema(), record(id=2, **{"+1": 2})])
    assert b"run again" in late.communicate(lines(record(id=3, **{"-1": 3})))[1]
    out.load([schema(), record(id=3, **{"-1": 3})])
    assert by_path(out, "s")[2:] == [{"id": 2, "+1": 2}, {"id": 3, "-1": 3}]


def test_the_timestamp_column_may_be_part_of_the_key_in_another_spelling(lake):
    stages = managed(primary_key="sentAt", timestamp_column="sent_at")
    lake.load([{"sentAt": "2025-03-04T05:06:07Z"}], stages=stages, partition_by="day")
    assert list(lake.columns()) == ["sent_at", "_day"]


@pytest.mark.parametrize(
    ("more", "rows"), [({"event": "sent"}, 2), ({"type": "email"}, 2), ({"type": "page"}, 1), ({"anonymousId": "a"}, 1)]
)
def test_only_events_of_jitsu_and_segment_are_keyed_by_their_message_id(out, more, rows):
    out.load([{"message_id": n, "messageId": "m"} | more for n in range(2)])
    assert out.count("events") == rows


@pytest.mark.parametrize(
    "settings",
    [
        {"column_types": {"ammount": "text"}},
        {"column_types": {"order.totl": "text"}},
        {"column_types": {"order_totl": "text"}},
        {"column_types": {"total": "text"}},
        {"column_names": {"amuont": "sum"}},
        {"timestamp_column": "creatd_at"},
    ],
    ids=json.dumps,
)
def test_a_misspelt_name_stops_the_run_before_the_table_is_made(out, settings):
    event = {"amount": 1, "order": {"total": 2}, "createdAt": "2025-03-04T05:06:07Z"}
    assert "did you mean" in out.load([event], stages=managed(**settings), status=2).stderr
    assert out.tables() == []


def nested_total():
    declared = schema("a")
    declared["schema"]["properties"]["m"] = {"type": "object", "properties": {"total": {"type": "string"}}}
    return declared


@pytest.mark.parametrize("settings", [{"column_types": {"total": "numeric"}}, {"timestamp_column": "total"}], ids=str)
def test_a_name_that_any_schema_declares_is_no_misspelling(out, settings):
    for n in (1, 2):  # The second time, b has its columns already.
        messages = [nested_total(), schema("b", total="string"), record("a", id=n, m={"total": "x"}), record("b", id=n)]
        assert "names" not in out.load(messages, stages=managed(**settings)).stderr
        assert out.count("a") == 1
        out.drop("a")


def test_a_declared_look_alike_stops_the_run_only_at_a_record(out):
    stages = managed(column_types={"total": "numeric"})
    done = out.load([nested_total(), record("a", id=1, m={"total": "1"})], stages=stages, status=2)
    assert ':2: error: column_types names "total"' in done.stderr
    assert out.tables() == []
    assert "but no table has such a column" in out.load([nested_total()], stages=stages).stderr


def test_a_name_that_is_like_no_other_gives_a_warning_and_one_that_was_met_none(out):
    stages = managed(column_types={"price": "text", "total": "text", "user.ip": "text"}, timestamp_column="seen")
    done = out.load([{"total": None, "user": {"id": 1}}, {"totals": 1}], stages=stages)
    assert sorted(re.findall(r'names "(.*)", but no table', done.stderr)) == ["price", "seen", "user.ip"]
