"""Spark with delta-spark, the stricter reader, agrees with `deltalake` and with the input."""

import json
import os
import random
import shutil
import subprocess
from datetime import datetime
from decimal import Decimal
from pathlib import Path

import pytest
from destination import UNMAPPED, activate, managed
from drifting_events import assert_recoverable, owners, random_events
from exporting import export_table
from harness import ROOT, lines, parse, record, schema
from maven import find_classpath
from typed_columns import COLUMN_TYPES, as_json_lines, random_rows


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    if not all(map(shutil.which, ["java", "mvn"])):
        pytest.skip("Spark tests need Java 17 and Maven")
    python = ROOT / "build/venv/spark/bin/python"
    # Spark has its own versions of the rest.
    jars = ":".join(jar for jar in find_classpath("delta").split(":") if "/io/delta/" in jar)
    words = [python, Path(__file__).with_name("spark_reader.py"), jars]
    environment = os.environ | {"SPARK_LOCAL_IP": "127.0.0.1", "TZ": "UTC", "PYSPARK_PYTHON": str(python)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(words, env=environment, cwd=tmp_path_factory.mktemp("spark"), **pipes) as process:

        def ask(statement, table):
            print(json.dumps(statement.format(f"delta.`{table}`")), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield ask


def test_drifting_events_are_read_as_they_came(lake, spark):
    events = random_events(random.Random(1), 240)
    for first in range(0, 240, 20):
        lake.load(b"".join(events.splitlines(True)[first : first + 20]))
    rows = spark("SELECT * FROM {} ORDER BY id", lake.root / "events")
    for row in rows:
        for field in lake.fields("events"):
            if (name := field["name"]) in row and "distributary.json" in field["metadata"]:
                row[name] = json.loads(row[name], parse_float=Decimal)
            elif name in row and field["type"] == "timestamp":
                row[name] = datetime.fromisoformat(row[name] + "+00:00")
            elif name in row and field["type"] == "date":
                row[name] = datetime.fromisoformat(row[name]).date()
            elif name in row and field["type"].startswith("decimal"):
                row[name] = Decimal(row[name])
    assert rows == lake.rows(order="id")
    owner_of = owners(lake)
    for event, row in zip(parse(events), rows, strict=True):
        assert_recoverable(event, row, owner_of)


def test_upserts_widening_versions_checkpoints_time_travel_and_exports(lake, spark):
    history, rows = [], {}
    for step in range(12):
        row = {
            "id": step % 5,
            "n": 0.5 if step == 6 else step,
            f"c{step // 4}": "x",
            "timestamp": f"2024-01-{step + 1:02}",
        }
        messages = [schema(), record(**row) | {"version": step // 9}, activate(step // 9)]
        Path(f"{step:02}").write_bytes(lines(*messages))
        stages = managed(column_types={"timestamp": "date"})
        lake.load(b"", f"{step:02}", format="singer", stages=stages, partition_by="month")
        rows = {key: old for key, old in rows.items() if old["_sdc_table_version"] == step // 9}
        rows[row["id"]] = row | {"_sdc_table_version": step // 9, "_month": "2024-01-01"}
        history.append([rows[key] for key in sorted(rows)])
    for version in (5, 6, 9):
        assert spark(f"SELECT * FROM {{}} VERSION AS OF {version} ORDER BY id", lake.root / "s") == history[version]
    for options in ([], ["--copy"]):
        exported = export_table(*options, table="lake/s", commit=f"c{len(options)}").location
        assert spark("SELECT * FROM {} ORDER BY id", exported) == history[-1]


def test_filters_at_the_edge_of_each_statistic_find_their_rows(lake, spark):
    low = {"n": 2**53 + 1, "text": "a" * 33 + "é", "at": "1969-12-31T23:59:59.999999Z", "x": 0.1, "d": "-0.01"}
    high = {
        "n": 2**63 - 1,
        "text": "z" * 32 + "\U0010ffffz",
        "at": "2024-01-02T03:04:05.000001Z",
        "x": 1e300,
        "d": "9" * 20,
    }
    for number, event in enumerate([low, high]):
        lake.load(
            [{"id": number, "f": 0.1 + number} | event], stages=managed(column_types={"d": "numeric", "f": "real"})
        )
    for number, event in enumerate([low, high]):
        edges = [f"n = {event['n']}", f"text = '{event['text']}'", f"`at` = TIMESTAMP '{event['at']}'"]
        edges += [f"x = {event['x']}D", f"d = {event['d']}BD", f"f = {0.1 + number}F"]
        assert spark("SELECT id FROM {} WHERE " + " AND ".join(edges), lake.root / "events") == [{"id": number}]


def test_a_table_that_spark_wrote_takes_an_upsert(lake, spark):
    table = lake.root / "events"
    columns = "id, TIMESTAMP '2024-01-02 03:04:05.000006' AS seen, 1.50BD AS price, DATE '2024-01-02' AS day"
    spark(f"CREATE TABLE {{}} USING delta PARTITIONED BY (day) AS SELECT {columns} FROM range(2)", table)
    lake.load([{"id": 1, "price": 0.125}], stages=managed(primary_key="id"))
    assert spark("SELECT * FROM {} ORDER BY id", table) == [
        {"id": 0, "seen": "2024-01-02 03:04:05.000006", "price": "1.50", "day": "2024-01-02"},
        {"id": 1, UNMAPPED: '{"price":0.125}'},
    ]


@pytest.mark.parametrize("seed", range(2))
def test_every_type_is_read_from_plain_and_dictionary_pages(lake, spark, seed):
    rows = random_rows(random.Random(seed), 3000)
    lake.load(as_json_lines(rows), stages=managed(column_types=COLUMN_TYPES), compression=["zstd", "snappy"][seed])

    def as_spark_gives(value):
        return value.replace(tzinfo=None) if isinstance(value, datetime) else value

    expected = [{name: as_spark_gives(value) for name, value in row.items()} for row in rows]
    assert spark("SELECT * FROM {} ORDER BY id", lake.root / "events") == json.loads(json.dumps(expected, default=str))
