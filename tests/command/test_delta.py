"""What is Delta's own: the log, statistics, partitions, and tables that others wrote."""

import json
import re
from datetime import date, datetime, timezone
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pytest
from deltalake import write_deltalake
from destination import UNMAPPED, activate, feed, managed, start
from harness import SPLIT, lines, record, schema


def test_types_and_names(lake):
    event = {"Total USD": 1.5, "at": "2024-01-02T03:04:05.678901+01:00", "tags": [1], "nul": "\0", "ok": True, "n": 2}
    types = {"price": "numeric(6,2)", "day": "date", "small": "smallint", "exact": "numeric", "half": "real"}
    typed = {"price": "-12.5", "day": "2024-02-29", "small": -7, "exact": 2**64, "half": 0.5}
    lake.load([event | typed], stages=[{"flatten": {}}, *managed(column_types=types)])
    assert list(lake.columns().values()) == [
        *["double", "timestamp", "string", "string", "boolean", "long"],
        *["decimal(6,2)", "date", "short", "decimal(38,18)", "float"],
    ]
    moment = datetime(2024, 1, 2, 2, 4, 5, 678901, timezone.utc)
    converted = {"at": moment, "price": Decimal("-12.5"), "day": date(2024, 2, 29)}
    assert lake.rows() == [{"Total_USD": event.pop("Total USD")} | event | typed | converted]
    assert lake.actions("protocol") == [{"minReaderVersion": 1, "minWriterVersion": 2}]


def test_statistics_are_exact_or_err_outwards(lake):
    first = {"n": 2**53 + 1, "text": "a" * 40, "at": "1969-12-31T23:59:59.9999Z"}
    lake.load([first, {"n": -1, "text": "é" * 32 + "\U0010ffff" + "z", "at": "2024-01-02T03:04:05.000001Z"}, {}])
    assert json.loads(lake.actions("add")[0]["stats"]) == {
        "numRecords": 3,
        "minValues": {"n": -1, "text": "a" * 32, "at": "1969-12-31T23:59:59.999Z"},
        "maxValues": {"n": 2**53 + 1, "text": "é" * 32 + "\U0010ffff" * 2, "at": "2024-01-02T03:04:05.001Z"},
        "nullCount": {"n": 1, "text": 1, "at": 1},
    }
    lake.load([{"at": "9999-12-31T23:59:59.9999Z"}])
    assert lake.actions("add")[1]["stats"] == '{"numRecords":1}'


def test_a_late_timestamp_column_has_statistics(lake):
    lake.load([{f"c{n}": n for n in range(40)} | {"timestamp": "2024-01-02T03:04:05Z"}])
    assert "timestamp" in json.loads(lake.actions("add")[0]["stats"])["minValues"]
    assert lake.table().metadata().configuration["delta.dataSkippingNumIndexedCols"] == "41"


@pytest.mark.parametrize(
    ("period", "values"), [("day", ["1969-12-31", "2024-02-01", "2024-02-29"]), ("month", ["1969-12-01", "2024-02-01"])]
)
def test_partitions_by_time(lake, period, values):
    times = ["1969-12-31T23:00:00Z", "2024-02-01T00:00:00Z", "2024-03-01T00:30:00+01:00", None]
    events = [{"id": n, "timestamp": time} for n, time in enumerate(times)]
    lake.load(events, stages=managed(primary_key="id"), partition_by=period)
    assert [add["partitionValues"][f"_{period}"] for add in lake.actions("add")].count(None) == 1
    assert sorted({str(row[f"_{period}"]) for row in lake.rows()[:3]}) == values
    lake.load([{"id": 0, "timestamp": times[1]}])
    assert [str(row[f"_{period}"]) for row in lake.rows()[:2]] == ["2024-02-01"] * 2
    assert lake.count("events") == 4


def test_an_upsert_rewrites_only_the_files_that_hold_its_keys(lake):
    for ids in ([1, 3], [10, 12], [20]):
        lake.load([schema(), *(record(id=n) for n in ids)])
    lake.load([schema(), record(id=2), record(id=12, tenant="new")])
    assert [removal["path"] for removal in lake.actions("remove", "s")] == [lake.actions("add", "s", 1)[0]["path"]]
    assert lake.ids("s") == [1, 2, 3, 10, 12, 20]


def test_a_checkpoint_that_cannot_be_written_leaves_the_load_done(lake):
    for n in range(12):
        Path(f"{n:02}.singer").write_bytes(lines(schema(), record(id=n, tenant="a")))
        lake.load(b"", f"{n:02}.singer", format="singer")
        if n == 0:
            first = lake.root / f"s/_delta_log/{0:020}.json"
            first.write_text(re.sub(r'"createdTime":\d+', '"createdTime":"then"', first.read_text()))
    log = {entry.suffix for entry in (lake.root / "s/_delta_log").iterdir()}
    assert (log, (lake.root / f"s/_delta_log/{11:020}.json").exists()) == ({".json"}, True)


def test_a_checkpoint_stands_for_the_entries_before_it(lake):
    for n in range(12):
        Path(f"{n:02}.singer").write_bytes(lines(schema(), record(id=n % 9, tenant=str(n))))
        lake.load(b"", "*.singer", format="singer")
    before = lake.rows("s")
    assert json.loads((lake.root / "s/_delta_log/_last_checkpoint").read_text())["version"] == 10
    for version in range(10):
        (lake.root / f"s/_delta_log/{version:020}.json").unlink()
    assert lake.load(b"", "*.singer", format="singer").counts == {"read": 12, "already_loaded": 12}
    assert (lake.rows("s"), lake.table("s").version()) == (before, 11)


def test_a_small_budget_spills_and_still_gives_each_table_one_file(lake):
    events = lines(*({"id": n, "tenant": n % 60, "text": "x" * 500} for n in range(50_000)))
    lake.load(events, stages=[SPLIT], memory_mb=16)
    assert {len(lake.actions("add", table)) for table in lake.tables()} == {1}
    assert lake.ids("7_events") == list(range(7, 50_000, 60))


def test_an_upsert_of_many_files_in_one_commit(lake):
    events = [{"messageId": str(n * 7919 % 9000), "type": "track", "id": n, "text": "x" * 500} for n in range(20_000)]
    lake.load(events, memory_mb=16, mode="replace")
    assert lake.ids() == list(range(11_000, 20_000))
    assert len(list(lake.root.glob("events/*.parquet"))) == len(lake.actions("add")) > 1


def test_a_table_that_deltalake_wrote_takes_appends_and_upserts(lake):
    stored = {
        "ID": pa.array([1, 2], pa.int32()),
        "region": ["a b/c", None],
        "tiny": pa.array([-1, None], pa.int8()),
        "local": pa.array([datetime(2024, 1, 2, 3, 4, 5)] * 2, pa.timestamp("us")),
        "price": pa.array([Decimal("1.50"), None], pa.decimal128(5, 2)),
        "score": [float("inf"), 0.5],
    }
    write_deltalake(
        lake.root / "events",
        pa.table(stored),
        partition_by=["region"],
        configuration={"delta.logRetentionDuration": "interval 9 days"},
    )
    lake.table().create_checkpoint()
    before = lake.rows()
    lake.load([{"id": 3, "region": "a b/c", "tiny": 200, "local": "2024-01-02T03:04:05Z"}, {"id": 4, "region": ""}])
    lake.load([{"id": 3, "region": "../x", "price": 2}, {"id": 2}], stages=managed(primary_key="id"))
    assert lake.rows() == [
        before[0],
        {"ID": 2},
        {"ID": 3, "region": "../x", "price": 2},
        {"ID": 4, UNMAPPED: {"region": ""}},
    ]
    assert lake.table().metadata().configuration["delta.logRetentionDuration"] == "interval 9 days"
    assert lake.table(version=1).to_pyarrow_dataset().to_table(filter=pc.field("ID") == 3)[UNMAPPED].to_pylist() == [
        '{"tiny":200}'
    ]


def test_nested_columns_are_left_alone(lake):
    required = pa.schema([pa.field("id", pa.int64(), nullable=False), pa.field("tags", pa.list_(pa.string()))])
    write_deltalake(lake.root / "events", pa.table({"id": [1], "tags": [["a"]]}, required))
    assert lake.load([{"id": 2, "tags": ["b"]}, {"tags": []}], rejects=True).counts["rejected"] == 1
    assert lake.rows() == [{"id": 1, "tags": ["a"]}, {"id": 2, UNMAPPED: {"tags": ["b"]}}]
    assert 'the array column "tags"' in lake.load([{"id": 1}], stages=managed(primary_key="id"), status=1).stderr


@pytest.mark.parametrize(
    ("feature", "settings", "takes_appends"),
    [
        ("appendOnly", {"delta.appendOnly": "true"}, True),
        ("changeDataFeed", {"delta.enableChangeDataFeed": "true"}, True),
        ("deletionVectors", {"delta.enableDeletionVectors": "true"}, False),
        ("checkConstraints", {}, False),
    ],
)
def test_a_feature_that_cannot_be_honoured_is_refused_by_name(lake, feature, settings, takes_appends):
    write_deltalake(lake.root / "s", pa.table({"id": [1]}), configuration=settings)
    if not settings:
        lake.table("s").alter.add_constraint({"positive": "id > 0"})
    version = lake.table("s").version()
    for messages in ([record(id=1)], [activate(1)]):
        assert f"the feature {feature}" in lake.load([schema(), *messages], activate="at_end", status=1).stderr
    assert lake.table("s").version() == version
    lake.load([schema(), record(id=1)], mode="append", status=0 if takes_appends else 1)


def test_another_program_s_commits_are_kept(lake):
    with start(lake.command(format="singer", commit_interval_ms=10)) as load:
        feed(load, schema(), record(id=1))
        write_deltalake(lake.root / "s", pa.table({"id": [2, 3], "tenant": ["x", "y"]}), mode="append")
        lake.table("s").optimize.compact()
        feed(load, record(id=2))
        load.communicate()
    assert lake.rows("s") == [{"id": 1}, {"id": 2}, {"id": 3, "tenant": "y"}]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda table: (table / f"_delta_log/{0:020}.json").unlink(), "the log lacks version 0"),
        (lambda table: (table / f"_delta_log/{1:020}.json").write_text("{"), "not a JSON object"),
        (lambda table: [file.write_text("PAR1") for file in table.glob("*.parquet")], "cannot read this Parquet file"),
        (lambda table: [file.unlink() for file in table.glob("*.parquet")], "it is not there"),
    ],
)
def test_a_damaged_table_is_named(lake, damage, cause):
    for n in range(2):
        lake.load([schema(), record(id=n)])
    damage(lake.root / "s")
    assert cause in lake.load([schema(), record(id=1)], status=1).stderr
