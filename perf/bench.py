"""Time the reference job beside its peers, check that all wrote the same records, and print the ratios."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from importlib.metadata import version
from itertools import zip_longest
from pathlib import Path
from typing import Any

PERF = Path(__file__).resolve().parent
BUILD = PERF.parent / "build"
DATA = BUILD / "perf-data"
PEERS = ["duckdb", "polars"]

Command = list[str | Path]


def archive(shape: str, megabytes: int, seed: int) -> Path:
    path = DATA / f"{shape}-{megabytes}-{seed}.singer"
    if not path.exists():
        print(f"generating {path.name}", file=sys.stderr)
        DATA.mkdir(parents=True, exist_ok=True)
        with (partial := path.with_suffix(".partial")).open("wb") as out:
            subprocess.run(
                [sys.executable, PERF / "generate.py", shape, str(megabytes), str(seed)], stdout=out, check=True
            )
        partial.rename(path)
    return path


def ours(inputs: list[Path], threads: int) -> Command:
    return [BUILD / "bin/distributary", "run", PERF / "reference.yaml", *inputs, "--threads", str(threads)]


def process_seconds(command: Command) -> float:
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def peer_seconds(peer: str, path: Path, output: Path) -> float:
    """As the peer timed itself, which leaves out starting Python."""
    return float(subprocess.check_output([sys.executable, PERF / "peer.py", peer, path, output]))


def peak_megabytes(command: Command) -> float:
    timed = subprocess.run(
        ["time", "-f", "%M", *command], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True
    )
    return int(timed.stderr.splitlines()[-1]) * 1024 / 1e6


def records(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    with path.open("rb") as lines:
        for message in map(json.loads, lines):
            if message["type"] == "RECORD":
                yield message["stream"], message["record"]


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


def medians(contenders: dict[str, Callable[[], float]], runs: int) -> dict[str, float]:
    """The contenders take turns, so a busy spell of the machine slows them alike."""
    rounds = [{name: run() for name, run in contenders.items()} for _ in range(runs)]
    return {name: statistics.median(times[name] for times in rounds) for name in contenders}


def measure(path: Path, threads: int, runs: int) -> dict[str, str]:
    count = check_same_records(path, threads)
    nowhere = Path(os.devnull)
    seconds = medians(
        {
            "distributary": lambda: process_seconds(ours([path], threads)),
            "distributary, one thread": lambda: process_seconds(ours([path], 1)),
            "DuckDB": lambda: peer_seconds("duckdb", path, nowhere),
            "Polars": lambda: peer_seconds("polars", path, nowhere),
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


def print_table(columns: dict[str, dict[str, str]]) -> None:
    print("| | " + " | ".join(columns) + " |\n|---" + "|--:" * len(columns) + "|")
    for row in next(iter(columns.values())):
        print(f"| {row} | " + " | ".join(column[row] for column in columns.values()) + " |")


def main() -> None:
    parser = argparse.ArgumentParser(prog="perf/run", description=__doc__)
    parser.add_argument("--shapes", nargs="+", default=["events", "narrow", "wide"])
    parser.add_argument("--megabytes", type=int, default=500)
    parser.add_argument("--threads", type=int, default=2, help="every contender is held to this many cores")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: options.threads])
    peers = ", ".join(f"{peer} {version(peer)}" for peer in PEERS)
    print(f"{options.megabytes} MB, {options.threads} threads, medians of {options.runs}; {peers}\n")
    print_table(
        {
            shape: measure(archive(shape, options.megabytes, options.seed), options.threads, options.runs)
            for shape in options.shapes
        }
    )


if __name__ == "__main__":
    main()
