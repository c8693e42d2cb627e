"""Values get the type that a person sees, and widening a column changes none of them."""

import json
import re
from datetime import date, datetime, timezone
from decimal import Decimal

import pyarrow
import pytest
from deltalake import QueryBuilder
from destination import UNMAPPED, managed
from harness import record, schema

LONG = 1234567890123456789
UNSIGNED = 14933243513335727983
MOMENT = datetime(2025, 3, 4, 5, 6, 7, tzinfo=timezone.utc)
MIDNIGHT = datetime(2025, 3, 4, tzinfo=timezone.utc)


def load_values(out, *runs, **options):
    numbers = iter(range(100))
    return [out.load([{"id": next(numbers), "v": value} for value in values], **options) for values in runs][-1]


def values_in(out):
    return [row.get("v") for row in out.rows(order="id")]


def type_of(out, column="v", table="events"):
    return out.columns(table)[column].replace("numeric", "decimal").replace("string", "text")


@pytest.mark.parametrize("in_one_run", [True, False])
@pytest.mark.parametrize(
    ("values", "type_name", "stored"),
    [
        ([5, 10**18, 3.5], "double", None),
        ([5, "19.50", "2.0"], "double", [5, 19.5, 2]),
        ([2**53 + 1, 0.5], "decimal", None),
        ([2**60, 0.5], "decimal", None),
        ([1, 0.1, LONG], "decimal", [1, Decimal("0.1"), LONG]),
        ([-1, UNSIGNED, 0.25, 10**30 + 1], "decimal", None),
        ([UNSIGNED, 1], "decimal", None),
        (["2025-03-04", "2025-03-05"], "date", [date(2025, 3, 4), date(2025, 3, 5)]),
        (["2025-03-04", "2025-03-04 05:06:07"], "timestamp", [MIDNIGHT, MOMENT]),
        (["2025-03-04", "soon", "2025-03-04 05:06:07"], "text", None),
    ],
)
def test_a_column_widens_and_keeps_its_values(out, values, type_name, stored, in_one_run):
    load_values(out, *([values] if in_one_run else [[value] for value in values]))
    assert type_of(out).startswith(type_name)
    assert values_in(out) == (stored or values)
    assert UNMAPPED not in out.columns()


@pytest.mark.parametrize("key", [[], "id"])
@pytest.mark.parametrize("misfits", [["n/a", "2025-02-30", "0000-01-01"], ["2025-03-04T05:06:07+00:00", "n/a"]])
def test_a_date_column_that_a_view_depends_on_stays_a_date(db, misfits, key):
    db.load([{"id": -1, "v": "2025-03-04"}], stages=managed(primary_key=key))
    db.query("CREATE VIEW report AS SELECT v FROM events")
    done = load_values(db, ["2025-03-04", *misfits, "2024-02-29"])
    assert values_in(db) == [date(2025, 3, 4)] * 2 + [None] * len(misfits) + [date(2024, 2, 29)]
    assert [row[UNMAPPED]["v"] for row in db.rows() if UNMAPPED in row] == misfits
    assert done.stderr.count("report depends on it") == 1
    db.query("DROP VIEW report")
    db.load([{"id": 9, "v": "soon"}])
    assert type_of(db) == "text"


@pytest.mark.parametrize(("first", "wider", "key"), [(1, 1.5, []), ("2025-03-04", "soon", "v")])
def test_a_view_that_keeps_a_number_or_a_key_from_widening_is_named(db, first, wider, key):
    db.load([{"v": first}], stages=managed(primary_key=key))
    db.query("CREATE VIEW report AS SELECT v FROM events")
    assert re.search("as view .*report depends on it", db.load([{"v": wider}], status=1).stderr)
    assert db.count("events") == 1


def test_a_column_that_no_decimal_of_38_digits_holds_stays_as_it_is(lake):
    load_values(lake, [1e-30], [LONG])
    assert lake.rows() == [{"id": 0, "v": 1e-30}, {"id": 1, UNMAPPED: {"v": LONG}}]


def test_a_key_widens_and_still_finds_its_rows(out):
    for n, ids in enumerate([[12, LONG], [UNSIGNED, 12], [UNSIGNED + 1, 0.5, LONG]]):
        out.load([{"id": key, "n": n} for key in ids], stages=managed(primary_key="id"))
    assert {row["id"]: row["n"] for row in out.rows()} == {12: 1, LONG: 2, UNSIGNED: 1, UNSIGNED + 1: 2, 0.5: 2}


def test_readers_do_not_skip_a_file_by_the_bounds_of_a_long_decimal(lake):
    load_values(lake, [UNSIGNED], [UNSIGNED + 1])
    for row, value in enumerate([UNSIGNED, UNSIGNED + 1]):
        query = f"select id from t where v = cast('{value}' as decimal(38,0))"
        found = QueryBuilder().register("t", lake.table()).execute(query).read_all()
        assert pyarrow.table(found).to_pylist() == [{"id": row}]


@pytest.mark.parametrize(("first", "type_name"), [(5, "double"), (LONG, "decimal")])
def test_a_table_without_column_notes_is_widened_by_the_values_that_it_has(out, first, type_name):
    load_values(out, [first])
    if out.output["type"] == "postgres":
        out.query("""UPDATE _distributary_tables SET about = about::jsonb - 'columns' || '{"may_widen": ["v"]}'""")
    else:
        entry = out.root / "events/_delta_log" / f"{0:020}.json"
        actions = [json.loads(line) for line in entry.read_text().splitlines()]
        (metadata,) = (action["metaData"] for action in actions if "metaData" in action)
        fields = [field | {"metadata": {"distributary.mayWiden": True}} for field in out.fields("events")]
        metadata["schemaString"] = json.dumps({"type": "struct", "fields": fields})
        entry.write_text("\n".join(map(json.dumps, actions)))
    out.load([{"id": 1, "v": 0.5}])
    assert type_of(out).startswith(type_name)
    assert values_in(out) == [first, 0.5]


@pytest.mark.parametrize(
    ("first", "misfit"),
    [
        (1, "007"),
        (1.5, "01.5"),
        (1.5, "1e3"),
        ("2025-03-04", ""),
        ("2025-03-04", 5),
        ("2025-03-04 05:06:07", 1741064767),
    ],
)
def test_a_misfit_is_kept_named_and_counted(out, first, misfit):
    done = load_values(out, [first, misfit, misfit])
    assert out.rows()[1:] == [{"id": n, UNMAPPED: {"v": misfit}} for n in (1, 2)]
    assert list(done.summary["misfits"].values()) == [{"v": 2}]
    assert done.stderr.count('the column "v" of table') == 1


def test_times_are_inferred_as_databases_print_them(out):
    zones = ["", "+00", " UTC", ".000 +00:00", "Z", " +0000"]
    out.load([{f"t{n}": "2025-03-04 05:06:07" + zone for n, zone in enumerate(zones)}])
    assert list(out.rows()[0].values()) == [MOMENT] * len(zones)


def test_a_time_that_is_a_guess_keeps_its_text(out):
    texts = ["2025-03-04 05:06:07 UTC", "2025-03-03 23:06:07 CST", "2016-12-31T23:59:60Z"]
    load_values(out, texts)
    assert values_in(out) == [MOMENT, MOMENT, datetime(2017, 1, 1, tzinfo=timezone.utc)]
    assert [row.get(UNMAPPED) for row in out.rows()] == [None, {"v": texts[1]}, {"v": texts[2]}]


@pytest.mark.parametrize("by_hint", [False, True])
def test_a_column_that_is_named_a_timestamp_takes_epochs_in_later_runs_too(out, by_hint):
    hint, stages = ({"__sql_type_v": "timestamp"}, []) if by_hint else ({}, managed(column_types={"v": "timestamp"}))
    out.load([{"id": -1, "v": 1741064767} | hint], stages=stages)
    load_values(out, [1741064767 * 1000**n for n in (1, 2, 3)] + ["1741064767", 1741064767.25, 10**8 - 1, 10**10, -1])
    assert values_in(out) == [MOMENT] * 5 + [MOMENT.replace(microsecond=250_000)] + [None] * 3


def test_times_and_decimals_are_declared_as_taps_do(out):
    text = {"type": ["string", "null"]}
    price = {"type": "string", "format": "x-singer.decimal", "precision": 10, "scale": 2}
    declared = schema() | {"key_properties": []}
    declared["schema"]["properties"] = {
        "seen": {"anyOf": [{"type": "string", "format": "date-time"}, text]},
        "v": {"anyOf": [price, {"type": "null"}]},
    }
    out.load([declared, record(seen="2025-03-04T05:06:07Z", v="12.50")])
    assert out.rows("s") == [{"seen": MOMENT, "v": Decimal("12.50")}]
    assert type_of(out, table="s") == "decimal(10,2)"


@pytest.mark.parametrize("value", ["soon", 1741064767])
def test_a_table_is_not_made_with_partitions_that_would_be_null(lake, value):
    done = lake.load([{"id": 0}, {"timestamp": value}], partition_by="day", status=2)
    assert "holds no time" in done.stderr
    assert lake.tables() == []


def test_a_table_without_the_timestamp_column_is_not_partitioned(lake):
    assert lake.load([{"id": 0}], partition_by="day").stderr.count("is not partitioned") == 1
    assert lake.table().metadata().partition_columns == []


def test_the_column_that_a_table_is_partitioned_by_stays_a_time(lake):
    lake.load([{"id": 0, "at": "2025-03-04"}], partition_by="day", stages=managed(timestamp_column="at"))
    lake.load([{"id": 1, "at": "soon"}, {"id": 2, "at": "2025-03-04 05:06:07"}])
    assert lake.rows() == [
        {"id": 0, "at": MIDNIGHT, "_day": date(2025, 3, 4)},
        {"id": 1, UNMAPPED: {"at": "soon"}},
        {"id": 2, "at": MOMENT, "_day": date(2025, 3, 4)},
    ]
