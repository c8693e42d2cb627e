#!/usr/bin/env python3
"""Do the reference job with a peer and print its seconds: peer.py PEER ARCHIVE OUTPUT [FILES].

FILES, a path or a glob, are read in place of ARCHIVE, which then only gives the schema.

The job: split on `tenant`, flatten with `__`, add `time` (epoch milliseconds of `ts`), write RECORD messages.
The peers `parquet` (DuckDB) and `delta` (Polars and delta-rs) write a folder for each tenant under OUTPUT instead.
The peers are favoured: they are handed the schema, write no SCHEMA or STATE, leave arrays
as they are, and neither interpreter start nor imports are timed.
"""

import json
import os
import sys
import time
from collections.abc import Iterator
from functools import reduce
from importlib import import_module
from typing import Any

import deltalake
import duckdb
import polars as pl

Schema = dict[str, Any]
CORES = len(os.sched_getaffinity(0))
SCALARS = {
    "string": ("VARCHAR", pl.String),
    "integer": ("BIGINT", pl.Int64),
    "number": ("DOUBLE", pl.Float64),
    "boolean": ("BOOLEAN", pl.Boolean),
}


def kind(schema: Schema) -> str:
    return schema["type"] if isinstance(schema["type"], str) else schema["type"][0]


def leaves(schema: Schema, path: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    if kind(schema) != "object":
        yield path
        return
    for key, child in schema["properties"].items():
        yield from leaves(child, (*path, key))


def sql_type(schema: Schema) -> str:
    if kind(schema) == "object":
        return "STRUCT(" + ", ".join(f'"{k}" {sql_type(v)}' for k, v in schema["properties"].items()) + ")"
    return "JSON" if kind(schema) == "array" else SCALARS[kind(schema)][0]


def polars_type(schema: Schema) -> Any:
    if kind(schema) == "object":
        return pl.Struct({k: polars_type(v) for k, v in schema["properties"].items()})
    return pl.List(polars_type(schema["items"])) if kind(schema) == "array" else SCALARS[kind(schema)][1]


def copy_with_duckdb(schema: Schema, archive: str, output: str, columns: str, options: str) -> None:
    fields = ", ".join(f'"{"__".join(p)}" := record."' + '"."'.join(p) + '"' for p in leaves(schema))
    duckdb.execute(
        f"""COPY (SELECT {columns} FROM (
                SELECT type, record.tenant || '-' || stream AS stream,
                       struct_pack({fields}, "time" := epoch_ms(record.ts::TIMESTAMP)) AS record
                  FROM read_json($archive, format='newline_delimited',
                       columns={{type: 'VARCHAR', stream: 'VARCHAR', record: '{sql_type(schema)}'}})
                 WHERE type = 'RECORD')) TO $output ({options})""",
        {"archive": archive, "output": output},
    )


def run_duckdb(schema: Schema, archive: str, output: str) -> None:
    copy_with_duckdb(schema, archive, output, "*", "FORMAT json, USE_TMP_FILE false")


def run_parquet(schema: Schema, archive: str, output: str) -> None:
    copy_with_duckdb(schema, archive, output, "stream, record.*", "FORMAT parquet, PARTITION_BY (stream)")


def clickhouse_type(schema: Schema) -> str:
    if kind(schema) == "object":
        return "Tuple(" + ", ".join(f"`{k}` {clickhouse_type(v)}" for k, v in schema["properties"].items()) + ")"
    names = {"integer": "Int64", "number": "Float64", "boolean": "Bool"}
    return f"Nullable({names.get(kind(schema), 'String')})"


def run_chdb(schema: Schema, archive: str, output: str) -> None:
    """It appends, as TRUNCATE would rename a new file over /dev/null."""
    paths = list(leaves(schema))
    values = ", ".join("r." + ".".join(f"`{key}`" for key in path) for path in paths)
    types = ", ".join(f"`{'__'.join(p)}` {clickhouse_type(reduce(child_of, p, schema))}" for p in paths)
    sys.modules["chdb"].query(
        f"""SELECT type, tenant_stream AS stream, flat AS record FROM (
                SELECT type, concat(r.tenant, '-', stream) AS tenant_stream,
                       CAST(({values}, toUnixTimestamp64Milli(toDateTime64(rtrim(r.ts, 'Z'), 3, 'UTC'))),
                            'Tuple({types}, time Nullable(Int64))') AS flat
                  FROM (SELECT type, stream, record AS r
                          FROM file('{archive}', JSONEachRow,
                                    'type String, stream String, record {clickhouse_type(schema)}')
                         WHERE type = 'RECORD'))
              INTO OUTFILE '{output}' APPEND FORMAT JSONEachRow
          SETTINGS max_threads = {CORES}, output_format_json_quote_64bit_integers = 0"""
    )


def child_of(schema: Schema, key: str) -> Schema:
    return dict(schema["properties"][key])


def flat_records(schema: Schema, archive: str) -> pl.LazyFrame:
    def column(path: tuple[str, ...]) -> pl.Expr:
        expression = pl.col("record")
        for key in path:
            expression = expression.struct.field(key)
        return expression

    types = {"type": pl.String, "stream": pl.String, "record": polars_type(schema)}
    return (
        pl.scan_ndjson(archive, schema=types)
        .filter(pl.col("type") == "RECORD")
        .select(
            (column(("tenant",)) + "-" + pl.col("stream")).alias("stream"),
            *(column(path).alias("__".join(path)) for path in leaves(schema)),
            column(("ts",)).str.to_datetime("%Y-%m-%dT%H:%M:%S%.fZ").dt.epoch("ms").alias("time"),
        )
    )


def run_polars(schema: Schema, archive: str, output: str) -> None:
    record = pl.struct(pl.exclude("stream")).alias("record")
    with open(output, "wb") as sink:
        flat_records(schema, archive).select(pl.lit("RECORD").alias("type"), "stream", record).sink_ndjson(sink)


def run_delta(schema: Schema, archive: str, output: str) -> None:
    for (stream,), rows in (
        flat_records(schema, archive)
        .collect(engine="streaming")
        .partition_by("stream", as_dict=True, include_key=False)
        .items()
    ):
        deltalake.write_deltalake(f"{output}/{stream}", rows)


if __name__ == "__main__":
    peers = {"duckdb": run_duckdb, "polars": run_polars, "chdb": run_chdb, "parquet": run_parquet, "delta": run_delta}
    if len(sys.argv) not in (4, 5) or sys.argv[1] not in peers:
        sys.exit(__doc__)
    with open(sys.argv[2], "rb") as lines:
        declared = json.loads(lines.readline())["schema"]
    duckdb.execute("SET enable_progress_bar = false")
    duckdb.execute(f"SET threads = {CORES}")
    if sys.argv[1] == "chdb":
        session = import_module("chdb").connect(":memory:")  # It keeps the engine started.
        session.query("SELECT 1")
    start = time.perf_counter()
    peers[sys.argv[1]](declared, sys.argv[4 if sys.argv[4:] else 2], sys.argv[3])
    print(f"{time.perf_counter() - start:.3f}")
