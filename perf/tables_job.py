"""`distributary.tables` beside DuckDB and Polars, each ending with the same flattened rows in a pyarrow.Table.

As a program, `tables_job.py CONTENDER ARCHIVE` prints the seconds that one of them takes, without Python's start or its
imports. The peers are favoured: they are handed the schema, and Polars leaves arrays as lists.
"""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial, reduce
from pathlib import Path

import duckdb
import polars as pl
import pyarrow as pa
from measuring import BUILD, medians, peak_megabytes
from peer import Schema, leaves, polars_type, sql_type

sys.path.append(str(BUILD / "python"))
import distributary

PEERS = ["duckdb", "polars"]
SHAPES = ["events", "narrow", "wide", "optional"]
TIME = ("ts",)


def threads() -> int:
    return len(os.sched_getaffinity(0))


def column_of(path: tuple[str, ...]) -> str:
    return re.sub("([A-Z])", r"_\1", "_".join(path)).lower()


def with_distributary(_schema: Schema, archive: str) -> pa.Table:
    (table,) = distributary.tables({}, [archive], threads=threads()).values()
    return pa.table(table)


def with_duckdb(schema: Schema, archive: str) -> pa.Table:
    columns = ", ".join(
        'record."' + '"."'.join(path) + f'"{"::TIMESTAMPTZ" if path == TIME else ""} AS "{column_of(path)}"'
        for path in leaves(schema)
    )
    rows = duckdb.sql(
        f"""SELECT {columns}
              FROM read_json('{archive}', format='newline_delimited',
                             columns={{type: 'VARCHAR', record: '{sql_type(schema)}'}})
             WHERE type = 'RECORD'""",
    )
    assert rows is not None
    return rows.to_arrow_table()


def with_polars(schema: Schema, archive: str) -> pa.Table:
    def column(path: tuple[str, ...]) -> pl.Expr:
        value = reduce(lambda parent, key: parent.struct.field(key), path, pl.col("record"))
        if path == TIME:
            value = value.str.to_datetime("%Y-%m-%dT%H:%M:%S%.fZ", time_unit="us", time_zone="UTC")
        return value.alias(column_of(path))

    messages = pl.scan_ndjson(archive, schema={"type": pl.String, "record": polars_type(schema)})
    rows = messages.filter(pl.col("type") == "RECORD").select(map(column, leaves(schema)))
    # At this level, Polars hands its text over without a copy.
    return rows.collect(engine="streaming").to_arrow(compat_level=pl.CompatLevel.newest())


CONTENDERS: dict[str, Callable[[Schema, str], pa.Table]] = {
    "distributary": with_distributary,
    "DuckDB": with_duckdb,
    "Polars": with_polars,
}


def prepare(archive: str) -> Schema:
    duckdb.execute(f"SET enable_progress_bar = false; SET TimeZone = 'UTC'; SET threads = {threads()}")
    pa.table({"unused": [0]})  # The first table makes pyarrow import pandas.
    with open(archive, "rb") as lines:
        schema: Schema = json.loads(lines.readline())["schema"]
    return schema


def with_lists_as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if not pa.types.is_nested(column.type):
        return column
    return pa.chunked_array([[json.dumps(items, separators=(",", ":")) for items in column.to_pylist()]])


def check_same_tables(archive: str) -> int:
    """Compare names and values, in order. Returns how many rows there are."""
    schema = prepare(archive)
    own = with_distributary(schema, archive)
    for peer in ["DuckDB", "Polars"]:
        table = CONTENDERS[peer](schema, archive)
        comparable = pa.table([with_lists_as_text(column) for column in table.columns], names=table.column_names)
        if not own.equals(comparable.cast(own.schema)):
            sys.exit(f"{peer} gives another table for {archive}")
    return int(own.num_rows)


def measure(path: Path, runs: int) -> dict[str, str]:
    def seconds_of(name: str) -> float:
        return float(subprocess.check_output([sys.executable, __file__, name, path]))

    count = check_same_tables(str(path))
    seconds = medians({name: partial(seconds_of, name) for name in CONTENDERS}, runs)
    return {
        "Rows, the same from all": f"{count:,}",
        **{f"{name} (s)": f"{value:.3f}" for name, value in seconds.items()},
        "**Times the fastest peer**": f"**{min(seconds['DuckDB'], seconds['Polars']) / seconds['distributary']:.1f}**",
        **{
            f"{name}, peak resident memory (MB)": f"{peak_megabytes([sys.executable, __file__, name, path]):.0f}"
            for name in CONTENDERS
        },
    }


if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[1] not in CONTENDERS:
        sys.exit(__doc__)
    declared = prepare(sys.argv[2])
    start = time.perf_counter()
    result = CONTENDERS[sys.argv[1]](declared, sys.argv[2])  # Kept, so that freeing it is not timed.
    print(f"{time.perf_counter() - start:.3f}")
