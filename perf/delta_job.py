"""The reference job into Delta tables, beside DuckDB writing bare Parquet and Polars with delta-rs."""

import os
import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import duckdb
from measuring import DATA, PROGRAM, Command, medians, peak_megabytes, process_seconds, reference_into
from reference_job import peer_seconds

PEERS = ["duckdb", "polars", "deltalake"]
OUTPUT = DATA / "tables"


def ours(path: Path, mode: str, *options: str) -> Command:
    pipeline = reference_into(f"{{type: delta, mode: {mode}}}", f"delta-{mode}")
    return [PROGRAM, "run", pipeline, path, "-o", OUTPUT, *options]


def from_nothing(run: Callable[[], float]) -> float:
    """No contender pays for flushing another's files."""
    shutil.rmtree(OUTPUT, ignore_errors=True)
    os.sync()
    return run()


def written(run: Callable[[], float]) -> tuple[int, int, object]:
    """The files, their bytes, and a digest of the rows' keys, tenants and times."""
    from_nothing(run)
    files = [str(file) for file in OUTPUT.glob("*/*.parquet")]
    digest = duckdb.execute("SELECT count(*), sum(hash(id, tenant, time)) FROM read_parquet(?)", [files]).fetchall()
    return len(files), sum(map(os.path.getsize, files)), digest


def measure(path: Path, runs: int) -> dict[str, str]:
    append, parquet = partial(process_seconds, ours(path, "append")), partial(peer_seconds, "parquet", path, OUTPUT)
    (files, size, digest), (_, peer_size, peer_digest) = written(append), written(parquet)
    if digest != peer_digest:
        sys.exit(f"the rows of {path.name} differ: {digest} against {peer_digest}")
    seconds = medians(
        {
            "append": partial(from_nothing, append),
            "DuckDB, bare Parquet": partial(from_nothing, parquet),
            "upsert": partial(from_nothing, partial(process_seconds, ours(path, "upsert"))),
            "upsert, every key there already": partial(process_seconds, ours(path, "upsert", "--reload")),
        },
        runs,
    )
    seconds["Polars and delta-rs, one run"] = from_nothing(partial(peer_seconds, "delta", path, OUTPUT))
    megabytes = from_nothing(partial(peak_megabytes, ours(path, "append")))
    shutil.rmtree(OUTPUT)
    return {
        "Files": f"{files:,}",
        **{f"{name} (s)": f"{value:.2f}" for name, value in seconds.items()},
        "**append, times DuckDB**": f"**{seconds['DuckDB, bare Parquet'] / seconds['append']:.1f}**",
        "**append, times delta-rs**": f"**{seconds['Polars and delta-rs, one run'] / seconds['append']:.1f}**",
        "**Size of the files, share of DuckDB's**": f"**{size / peer_size:.2f}**",
        "Peak resident memory (MB)": f"{megabytes:.0f}",
    }
