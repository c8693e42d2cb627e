"""Arrow output, read by real consumers and compared with Delta tables."""

import gc
import json
import random
import sys
from datetime import date, datetime, timezone
from decimal import Decimal
from pathlib import Path

import distributary
import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from destination import UNMAPPED, activate, managed
from doc_examples import PYTHON_ENVIRONMENT, check_python_examples
from drifting_events import random_events
from harness import CORPUS, SPLIT, archive, execute, lines, record, schema

EVENTS = {"input": {"format": "jsonl"}}
FILES = sorted(f"{path.parent.name}/{path.name}" for kind in ("singer", "events") for path in CORPUS.glob(f"{kind}/*"))


def checked(rows):
    table = pa.table(rows)
    table.validate(full=True)
    return table


def tables(pipeline, data, **options):
    return {name: checked(rows) for name, rows in distributary.tables(pipeline, data, **options).items()}


def batches(pipeline, data, **options):
    by_stream = {}
    for name, rows in distributary.batches(pipeline, data, **options):
        by_stream.setdefault(name, []).append(checked(rows))
    return by_stream


def assert_same_as_delta(lake, pipeline, data):
    distributary.run(pipeline | {"output": lake.output | {"mode": "append"}}, data)
    stored = {}
    for table in map(lake.table, lake.tables()):
        stream = json.loads(table.metadata().configuration["distributary.lineage"])["stream"]
        stored[stream] = table.to_pyarrow_dataset().to_table()
    own = tables(pipeline, data)
    assert own.keys() == stored.keys()
    for name, table in own.items():
        assert table.schema == stored[name].schema
        assert table.to_pylist() == stored[name].to_pylist()
    return own


def test_the_examples_in_the_docs():
    check_python_examples("arrow.md")


@pytest.mark.parametrize("seed", range(8))
def test_drifting_events_equal_their_delta_tables(lake, seed):
    own = assert_same_as_delta(lake, EVENTS | {"stages": [SPLIT]}, random_events(random.Random(seed), 600))
    assert sum(table.num_rows for table in own.values()) == 600


@pytest.mark.parametrize("name", [name for name in FILES if "batch-message" not in name] or ["absent"])
def test_the_corpus_equals_its_delta_tables(corpus, lake, name):
    # Delta would apply these.
    kept = [line for line in (corpus / name).read_bytes().splitlines() if b'"ACTIVATE_VERSION"' not in line]
    assert assert_same_as_delta(lake, EVENTS if name.startswith("events") else {}, b"\n".join(kept))


def test_earlier_batches_follow_each_widening(lake):
    data = lines(
        {"n": 1, "at": "2025-03-04", "note": "2025-03-04", "+1": 1},
        {"n": 0.1, "at": "2025-03-04 05:06:07", "note": "soon", "-1": 2},
        {"n": 2**64 - 1},
    )
    table = assert_same_as_delta(lake, EVENTS, data)["events"]
    assert [str(value) for value in table["n"].to_pylist()] == [
        f"{n:.18f}" for n in map(Decimal, (1, "0.1", 2**64 - 1))
    ]
    assert [time and time.hour for time in table["at"].to_pylist()] == [0, 5, None]
    assert table["note"].to_pylist() == ["2025-03-04", "soon", None]
    assert table.num_columns == 5


def test_an_integer_that_no_double_holds_is_kept_when_its_column_widens(lake):
    data = lines({"n": 2**53 + 1}, {"n": 2}, {"n": 0.5, "late": True})
    assert assert_same_as_delta(lake, EVENTS, data)["events"].to_pydict() == {
        "n": [2**53 + 1, 2, 0.5],
        "late": [None, None, True],
    }
    assert [batch.to_pydict() for batch in batches(EVENTS, data)["events"]] == [
        {"n": [2**53 + 1, 2]},
        {"n": [0.5], "late": [True]},
    ]


def test_a_rejected_records_other_copies_are_left_out(lake):
    maps = {"s": {}, "copy": {"__source__": "s", "share": "1 / id"}}
    pipeline = {"stages": [{"map": {"stream_maps": maps}}], "errors": {"reject_file": "bad.jsonl"}}
    own = assert_same_as_delta(lake, pipeline, archive(3))
    assert own["s"]["id"].to_pylist() == own["copy"]["id"].to_pylist() == [1, 2]


@pytest.mark.parametrize(
    "read",
    [
        lambda rows: checked(rows).to_pylist(),
        lambda rows: pl.DataFrame(rows).to_dicts(),
        lambda rows: duckdb.sql("FROM rows").to_arrow_table().to_pylist(),
        lambda rows: pa.Table.from_pandas(pd.DataFrame.from_arrow(rows)).to_pylist(),
    ],
    ids=["pyarrow", "polars", "duckdb", "pandas"],
)
def test_each_reader_gets_every_type(read):
    types = {"small": "smallint", "medium": "integer", "single": "real", "price": "numeric(6,2)", "day": "date"}
    given = {"big": -(2**40), "small": -3, "medium": 70_000, "single": 1.5, "double": 0.1, "flag": True, "text": "é\n"}
    converted = {"price": -12.5, "day": "1969-12-31", "at": "2024-01-02T03:04:05.000006+01:00", "list": [1, "a"]}
    expected = given | {
        "price": Decimal("-12.50"),
        "day": date(1969, 12, 31),
        "at": datetime(2024, 1, 2, 2, 4, 5, 6, timezone.utc),
        "list": '[1, "a"]',
    }
    # The second record widens `n`, so the first is a batch whose other columns are all null.
    data = lines({"n": 1}, {"n": 0.5} | given | converted, {"n": 2})
    rows = distributary.tables(EVENTS | {"stages": managed(column_types=types)}, data)["events"]
    nulls = dict.fromkeys(expected)
    for _ in range(2):
        assert read(rows) == [{"n": 1} | nulls, {"n": 0.5} | expected, {"n": 2} | nulls]


def test_numbers_of_every_length_are_read_as_python_reads_them():
    rng = random.Random(1)
    integers = [f"{sign}{rng.randrange(10**size)}" for size in range(1, 19) for sign in ("", "-") for _ in range(60)]
    numbers = [
        f"{whole}.{rng.randrange(10**places):0{places}}{rng.choice(['', '', 'e3'])}"
        for whole, places in zip(integers, rng.choices(range(1, 16), k=len(integers)), strict=True)
    ]
    data = "".join(f'{{"i":{i},"n":{n}}}\n' for i, n in zip(integers, numbers, strict=True))
    table = tables(EVENTS, data.encode())["events"]
    assert table["i"].to_pylist() == list(map(int, integers))
    assert list(map(repr, table["n"].to_pylist())) == [repr(float(number)) for number in numbers]


def test_no_upsert_deletion_or_version_is_applied():
    deleted = record(id=1, _sdc_deleted_at="2024-01-01T00:00:00Z") | {"version": 1}
    data = lines(schema(), record(id=1), record(id=1), deleted, record(id=None), activate(2))
    table = tables({}, data)["s"]
    assert table["id"].to_pylist() == [1, 1, 1, None]
    assert table["_sdc_table_version"].to_pylist() == [None, None, 1, None]
    assert table["_sdc_deleted_at"].null_count == 3


def test_freeze_keeps_to_the_declared_columns():
    table = tables({"stages": managed(freeze=True)}, lines(schema(), record(id=1, extra=2)))["s"]
    assert table.to_pylist() == [{"id": 1, "tenant": None, UNMAPPED: '{"extra":2}'}]


def test_readers_share_the_buffers_and_keep_them_alive():
    rows = distributary.tables({}, archive(1000))["s"]
    first, second, frame = pa.table(rows), pa.table(rows), pl.DataFrame(rows)
    del rows
    gc.collect()

    def addresses(table, name):
        return [buffer.address for chunk in table[name].chunks for buffer in chunk.buffers() if buffer is not None]

    assert addresses(first, "tenant") == addresses(second, "tenant")
    assert addresses(first, "id") == addresses(second, "id") == addresses(frame.to_arrow(), "id")
    del first, second
    assert frame["id"].to_list() == list(range(1000))


def test_any_thread_count_gives_the_same_tables():
    pipeline, data = EVENTS | {"stages": [SPLIT]}, random_events(random.Random(1), 6000)
    expected = tables(pipeline, data, threads=1)
    assert max(table["id"].num_chunks for table in expected.values()) > 1
    for threads in (2, 7):
        assert list(tables(pipeline, data, threads=threads).items()) == list(expected.items())


@pytest.mark.parametrize("tenants", [1, 300])
def test_batches_are_large_and_add_up_to_the_tables(tenants):
    late = lines(*(record(id=n, tenant=f"t{n}", late="x") for n in range(tenants)))
    pipeline, data = {"stages": [SPLIT]}, archive(20_000, tenants) * 60 + late
    whole, parts = tables(pipeline, data), batches(pipeline, data, threads=3)
    assert len(whole) == tenants < sum(map(len, parts.values())) < 100 + 10 * tenants
    for name, table in whole.items():
        assert pa.concat_tables(parts[name], promote_options="default") == table


COUNT_BATCHES = """
import json, sys, distributary
batches = distributary.batches(json.loads(sys.argv[1]), ["in"] * int(sys.argv[2]), threads=2)
rows = sum(len(batch) for _, batch in batches)
print(rows, open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


@pytest.mark.parametrize(
    ("event", "copies"),
    [
        (lambda n: {"tenant": "one", "text": "x" * 2000}, 50),
        (lambda n: {"tenant": f"t{n % 5000}", "text": "x" * 2000}, 50),
        (lambda n: {"tenant": "one", f"sparse{n % 1000}": n}, 12),
    ],
    ids=["one stream", "many streams", "sparse rows"],
)
def test_a_gigabyte_of_batches_takes_little_memory(event, copies):
    Path("in").write_bytes(lines(*map(event, range(10_000))))
    words = [sys.executable, "-c", COUNT_BATCHES, json.dumps(EVENTS | {"stages": [SPLIT]}), str(copies)]
    rows, kilobytes = map(int, execute(words, env=PYTHON_ENVIRONMENT).stdout.split())
    assert rows == 10_000 * copies
    assert kilobytes < 300_000


def test_a_column_holds_more_than_two_gigabytes_of_text():
    text = "x" * 1_000_000
    Path("in").write_bytes(lines({"text": text}) * 20)
    column = pa.table(distributary.tables(EVENTS, ["in"] * 110)["events"])["text"]
    assert column.nbytes > 2**31
    assert len(column) == 2200
    assert column[-1].as_py() == text
