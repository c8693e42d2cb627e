"""The parquet output, and the pages that we lay out, as other programs read them."""

import json
import random
from pathlib import Path

import duckdb
import pyarrow.parquet as pq
import pytest
from destination import activate, managed
from drifting_archive import write_drifting_archive
from harness import SPLIT, lines, record, run, schema
from typed_columns import COLUMN_TYPES, as_json_lines, random_rows


def write(data, path="out.parquet", *arguments, stages=(), format="jsonl", status=0, **output):
    pipeline = {"input": {"format": format}, "stages": list(stages), "output": {"type": "parquet"} | output}
    return run(pipeline, "-o", path, *arguments, stdin=data, status=status)


def rows_in(path):
    return [
        {name: value for name, value in row.items() if value is not None} for row in pq.read_table(path).to_pylist()
    ]


@pytest.mark.parametrize(("seed", "count"), [(0, 1), (1, 99), (2, 513), (3, 3000), (4, 9000), (5, 20_000)])
def test_every_type_reads_back_with_true_bounds(seed, count):
    rows = random_rows(random.Random(seed), count)
    compression = ["zstd", "snappy", "none"][seed % 3]
    write(as_json_lines(rows), stages=managed(column_types=COLUMN_TYPES), compression=compression)
    assert rows_in("out.parquet") == rows
    theirs = duckdb.sql("SELECT * FROM 'out.parquet'").to_arrow_table().to_pylist()
    assert [{name: value for name, value in row.items() if value is not None} for row in theirs] == rows

    group = pq.read_metadata("out.parquet").row_group(0)
    for column in map(group.column, range(group.num_columns)):
        values = [row[column.path_in_schema] for row in rows if column.path_in_schema in row]
        assert column.compression == compression.upper().replace("NONE", "UNCOMPRESSED")
        assert column.statistics.null_count == count - len(values)
        if column.statistics.has_min_max:
            assert (column.statistics.min, column.statistics.max) == (min(values), max(values))
        else:
            assert max(len(min(values).encode()), len(max(values).encode())) > 128


def test_a_dictionary_that_overflows_row_groups_and_a_huge_value():
    texts = [f"{n // 3:x}" for n in range(300_000)]
    texts[250_000] = "é" * (12 << 20)
    write(lines(*({"id": n, "text": text} for n, text in enumerate(texts))))
    assert pq.read_metadata("out.parquet").num_row_groups > 1
    assert pq.read_table("out.parquet").to_pydict() == {"id": list(range(len(texts))), "text": texts}
    assert duckdb.sql("SELECT count(*) FROM 'out.parquet' WHERE text = '1869f' AND id > 299000").fetchall() == [(3,)]


@pytest.mark.parametrize("seed", range(6))
def test_a_drifting_archive_gives_the_rows_of_new_delta_tables(lake, seed):
    write_drifting_archive(random.Random(seed), "archive", 12, bad_lines=False)
    options = {"stages": [SPLIT], "format": "singer", "activate": "at_end", "mode": [None, "append"][seed % 3 == 2]}
    lake.load(b"", "archive", **options)
    write(b"", "out", "archive", "--chunk-size", 900, **options)
    assert sorted(path.stem for path in Path("out").iterdir()) == lake.tables()
    for table in lake.tables():
        ours, delta = pq.read_table(f"out/{table}.parquet"), lake.table(table).to_pyarrow_dataset().to_table()
        assert (
            dict(zip(ours.column_names, ours.schema.types, strict=True)).items()
            >= {field.name: field.type for field in delta.schema if delta[field.name].null_count < len(delta)}.items()
        )
        theirs = [{name: value for name, value in row.items() if value is not None} for row in delta.to_pylist()]
        assert sorted(
            json.dumps(row, sort_keys=True, default=str) for row in rows_in(f"out/{table}.parquet")
        ) == sorted(json.dumps(row, sort_keys=True, default=str) for row in theirs)


def test_keys_deletions_and_versions_apply_and_the_state_follows():
    messages = [schema(), record(id=1, n=1), record(id=2), record(id=1, n=2.5), record(id=3), activate(7)]
    messages += [record(id=2, _sdc_deleted_at="2026-01-01T00:00:00Z"), record(id=4) | {"version": 6}]
    done = write(lines(*messages, {"type": "STATE", "value": 1}), "out.parquet", "--summary", "sum", format="singer")
    assert rows_in("out.parquet") == [{"id": 1, "n": 2.5, "_sdc_table_version": 7}, {"id": 3, "_sdc_table_version": 7}]
    assert (done.stdout, json.loads(Path("sum").read_text())["records"]["superseded"]) == (b"1\n", 3)


@pytest.mark.parametrize("path", ["out.parquet", "out"])
def test_a_file_appears_whole_and_replaces_an_earlier_one(path):
    file = path if path.endswith(".parquet") else "out/events.parquet"
    write(b'{"a": 1}', path)
    write(b'{"a": 2}\n{"a":', path, status=1)
    assert rows_in(file) == [{"a": 1}]
    write(b'{"b": 3}', path)
    assert (rows_in(file), list(Path().glob("**/*.partial"))) == ([{"b": 3}], [])


def test_a_stream_without_records_has_an_empty_file_and_one_file_takes_one_stream():
    write(lines(schema()), format="singer")
    assert (pq.read_schema("out.parquet").names, rows_in("out.parquet")) == (["id", "tenant"], [])
    assert "name a folder" in write(lines(schema(), schema("u")), format="singer", status=2).stderr
    assert "no stream" in write(b"", status=1).stderr


@pytest.mark.parametrize(("path", "key"), [("", "/events.parquet"), ("/one.parquet", "/one.parquet")])
def test_files_in_a_bucket(s3_lake, path, key):
    for value in (1, 2):
        write(lines({"a": value}), s3_lake.output["path"] + path)
    s3_lake.server.client.download_file(s3_lake.server.bucket, s3_lake.prefix + key, "got.parquet")
    assert rows_in("got.parquet") == [{"a": 2}]


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        ("singer", "o.parquet"),
        ("singer", "o.CSV.gz"),
        ("delta", "o.parquet"),
        ("parquet", "o.singer.gz"),
        ("parquet", "o.parquet.gz"),
    ],
)
def test_a_name_of_another_format_is_refused(kind, name):
    assert "help:" in run({"output": {"type": kind}}, "-o", name, stdin=lines(schema()), status=2).stderr
    assert not Path(name).exists()


@pytest.mark.parametrize(("compression", "codec"), [(None, "ZSTD"), ("snappy", "SNAPPY"), ("none", "UNCOMPRESSED")])
def test_the_compression_of_delta_files(lake, compression, codec):
    lake.load([{"id": 1}], compression=compression)
    (file,) = lake.root.glob("events/*.parquet")
    assert (pq.read_metadata(file).row_group(0).column(0).compression, lake.ids()) == (codec, [1])
