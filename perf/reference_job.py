"""The reference job (split, flatten, add a time) beside DuckDB, ClickHouse, Polars and a parse-only simdjson run."""

import json
import os
import statistics
import subprocess
import sys
from itertools import zip_longest
from pathlib import Path
from typing import Any

from generate import REAL
from measuring import (
    BUILD,
    DATA,
    NOWHERE,
    PERF,
    PROGRAM,
    Command,
    head,
    medians,
    peak_megabytes,
    process_seconds,
    records,
)

PEERS = ["duckdb", "chdb", "polars"]
CHECKED_BYTES = 10**7
PROFILES = 9  # Each has only some tens of samples in serial nodes.


def ours(inputs: list[Path], threads: int) -> Command:
    return [PROGRAM, "run", PERF / "reference.yaml", *inputs, "--threads", str(threads)]


def peer_seconds(peer: str, path: Path, output: Path, *files: Path, timeout: float | None = None) -> float:
    """As the peer timed itself, which leaves out starting Python."""
    return float(
        subprocess.check_output([sys.executable, PERF / "peer.py", peer, path, output, *files], timeout=timeout)
    )


def comparable(output: Path, is_real: bool) -> list[tuple[int, str, dict[str, Any]]]:
    """In the order of time. Peers write absent members as null, and give real files' mixed types one type."""

    def value(column: Any) -> Any:
        return json.loads(column) if isinstance(column, str) and column.startswith("[") else column

    rows = [
        (record["time"], stream, {} if is_real else {k: value(v) for k, v in record.items() if v is not None})
        for stream, record in records(output)
    ]
    return sorted(rows, key=lambda row: row[0])


def check_same_records(path: Path, threads: int) -> None:
    """Compares each record's stream, columns and values, at the start of the archive."""
    sample, output, is_real = head(path, CHECKED_BYTES), DATA / "checked.json", path.name.startswith(tuple(REAL))
    subprocess.run([*ours([sample], threads), "-o", output], check=True)
    expected = comparable(output, is_real)
    for peer in PEERS:
        output.unlink()
        peer_seconds(peer, sample, output)
        for own, other in zip_longest(expected, comparable(output, is_real)):
            if own != other:
                sys.exit(f"a record of {path.name} differs:\n  ours: {own}\n  {peer}: {other}")
    output.unlink()


def serial_shares(path: Path, threads: int) -> tuple[float, float]:
    """From --profile: the serial nodes' own part of all work, and all that is serial, start and system calls too."""
    command = [*ours([path], threads), "--profile"]

    def profile() -> tuple[float, float]:
        table = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True).stderr.decode()
        rows = [line.split(None, 3) for line in table.splitlines()[1:]]
        serial = {activity: float(share.rstrip("%")) / 100 for _, _, share, activity in rows}
        own = sum(share for name, share in serial.items() if not name.startswith(("system", "start")))
        return own, sum(serial.values())

    in_nodes, in_all = zip(*(profile() for _ in range(PROFILES)), strict=True)
    return statistics.median(in_nodes), statistics.median(in_all)


def measure(path: Path, runs: int) -> dict[str, str]:
    threads = len(os.sched_getaffinity(0))
    check_same_records(path, threads)
    seconds = medians(
        {
            "distributary": lambda: process_seconds(ours([path], threads)),
            "distributary, one thread": lambda: process_seconds(ours([path], 1)),
            "DuckDB": lambda: peer_seconds("duckdb", path, NOWHERE),
            "ClickHouse": lambda: peer_seconds("chdb", path, NOWHERE),
            "simdjson, parse only": lambda: process_seconds([BUILD / "bin/parse_only", path, str(threads)]),
        },
        runs,
    )
    seconds["Polars, one run"] = peer_seconds("polars", path, NOWHERE)
    own, fastest = seconds["distributary"], min(seconds["DuckDB"], seconds["ClickHouse"], seconds["Polars, one run"])
    small = ours([head(path, 10_000)], threads)
    in_nodes, serial = serial_shares(path, threads)
    return {
        **{f"{name} (s)": f"{value:.3f}" for name, value in seconds.items()},
        "Our speed (GB/s)": f"{path.stat().st_size / own / 1e9:.2f}",
        "**Times the fastest peer**": f"**{fastest / own:.1f}**",
        "Share of the parse-only speed": f"{seconds['simdjson, parse only'] / own:.0%}",
        "Times our one-thread speed": f"{seconds['distributary, one thread'] / own:.2f}",
        "Work in serial nodes": f"{in_nodes:.1%}",
        "All serial work": f"{serial:.1%}",
        **{f"Projected: {cores} cores, times one": f"{1 / (serial + (1 - serial) / cores):.0f}" for cores in (16, 64)},
        "10 kB, start to exit (ms)": f"{1000 * medians({'': lambda: process_seconds(small)}, 31)['']:.1f}",
        "Peak resident memory (MB)": f"{peak_megabytes(ours([path], threads)):.0f}",
        "The same, on ten times the input (MB)": f"{peak_megabytes(ours([path] * 10, threads)):.0f}",
    }
