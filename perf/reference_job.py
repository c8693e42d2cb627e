"""The reference job (split, flatten, add a time) beside DuckDB, Polars and a parse-only simdjson run."""

import json
import subprocess
import sys
from itertools import zip_longest
from pathlib import Path
from typing import Any

from measuring import BUILD, DATA, NOWHERE, PERF, PROGRAM, Command, medians, peak_megabytes, process_seconds, records

PEERS = ["duckdb", "polars"]


def ours(inputs: list[Path], threads: int) -> Command:
    return [PROGRAM, "run", PERF / "reference.yaml", *inputs, "--threads", str(threads)]


def peer_seconds(peer: str, path: Path, output: Path) -> float:
    """As the peer timed itself, which leaves out starting Python."""
    return float(subprocess.check_output([sys.executable, PERF / "peer.py", peer, path, output]))


def with_arrays_as_text(record: dict[str, Any]) -> dict[str, Any]:
    return {k: json.dumps(v, separators=(",", ":")) if isinstance(v, list) else v for k, v in record.items()}


def check_same_records(path: Path, threads: int) -> int:
    """Compare every record's stream, columns and values, in order. Returns how many there are."""
    outputs = [DATA / f"{name}.out" for name in ["ours", *PEERS]]
    subprocess.run([*ours([path], threads), "-o", outputs[0]], check=True)
    for peer, output in zip(PEERS, outputs[1:], strict=True):
        peer_seconds(peer, path, output)
    count = 0
    for count, (own, *theirs) in enumerate(zip_longest(*map(records, outputs)), 1):
        for peer, other in zip(PEERS, theirs, strict=True):
            if other is None or own != (other[0], with_arrays_as_text(other[1])):
                sys.exit(f"record {count} of {path.name} differs:\n  ours: {own}\n  {peer}: {other}")
    for output in outputs:
        output.unlink()
    return count


def measure(path: Path, threads: int, runs: int) -> dict[str, str]:
    count = check_same_records(path, threads)
    seconds = medians(
        {
            "distributary": lambda: process_seconds(ours([path], threads)),
            "distributary, one thread": lambda: process_seconds(ours([path], 1)),
            "DuckDB": lambda: peer_seconds("duckdb", path, NOWHERE),
            "Polars": lambda: peer_seconds("polars", path, NOWHERE),
            "simdjson, parse only": lambda: process_seconds([BUILD / "bin/parse_only", path, str(threads)]),
        },
        runs,
    )
    own = seconds["distributary"]
    return {
        "Records, the same from all": f"{count:,}",
        **{f"{name} (s)": f"{value:.3f}" for name, value in seconds.items()},
        "Our speed (GB/s)": f"{path.stat().st_size / own / 1e9:.2f}",
        "**Times the fastest peer**": f"**{min(seconds['DuckDB'], seconds['Polars']) / own:.1f}**",
        "Times our one-thread speed": f"{seconds['distributary, one thread'] / own:.2f}",
        "Share of the parse-only speed": f"{seconds['simdjson, parse only'] / own:.0%}",
        "Peak resident memory (MB)": f"{peak_megabytes(ours([path], threads)):.0f}",
        "The same, on ten times the input (MB)": f"{peak_megabytes(ours([path] * 10, threads)):.0f}",
    }
