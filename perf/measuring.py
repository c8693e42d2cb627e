"""What the benchmarks share."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

PERF = Path(__file__).resolve().parent
BUILD = PERF.parent / "build"
DATA = BUILD / "perf-data"
NOWHERE = Path(os.devnull)
PROGRAM = BUILD / "bin/distributary"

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
    process_seconds(["cat", path])  # Into the page cache.
    return path


def bare_records(singer: Path) -> Path:
    """The archive's records as JSON lines."""
    path = singer.with_suffix(".jsonl")
    if not path.exists():
        with (partial := path.with_suffix(".partial")).open("w") as out:
            out.writelines(
                json.dumps(record, separators=(",", ":"), ensure_ascii=False) + "\n" for _, record in records(singer)
            )
        partial.rename(path)
    return path


def head(path: Path, size: int) -> Path:
    """The whole lines that start within that many bytes."""
    with path.open("rb") as lines:
        (start := DATA / "head.json").write_bytes(b"".join(lines.readlines(size)))
    return start


def pipeline_file(name: str, **settings: Any) -> Path:
    path = DATA / f"{name}.json"
    path.write_text(json.dumps(settings))
    return path


def reference_into(output: str, name: str) -> Path:
    """The reference job's pipeline file, with that output."""
    path = DATA / f"{name}.yaml"
    path.write_text(f"{(PERF / 'reference.yaml').read_text()}output: {output}\n")
    return path


def process_seconds(command: Command, stdin: Path = NOWHERE, stdout: Path = NOWHERE) -> float:
    with stdin.open("rb") as source, stdout.open("wb") as sink:
        start = time.perf_counter()
        subprocess.run(command, stdin=source, stdout=sink, stderr=subprocess.DEVNULL, check=True)
        return time.perf_counter() - start


def peak_megabytes(command: Command) -> float:
    timed = subprocess.run(
        ["time", "-f", "%M", *command], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True
    )
    return int(timed.stderr.splitlines()[-1]) * 1024 / 1e6


def medians(contenders: dict[str, Callable[[], float]], runs: int) -> dict[str, float]:
    """The contenders take turns, so a busy spell of the machine slows them alike."""
    rounds = [{name: run() for name, run in contenders.items()} for _ in range(runs)]
    return {name: statistics.median(times[name] for times in rounds) for name in contenders}


def transposed(columns: dict[str, dict[str, str]]) -> dict[str, dict[str, str]]:
    return {row: {name: column[row] for name, column in columns.items()} for row in next(iter(columns.values()))}


def print_table(columns: dict[str, dict[str, str]]) -> None:
    print("| | " + " | ".join(columns) + " |\n|---" + "|--:" * len(columns) + "|")
    for row in next(iter(columns.values())):
        print(f"| {row} | " + " | ".join(column[row] for column in columns.values()) + " |")


def records(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    with path.open("rb") as lines:
        for message in map(json.loads, lines):
            if message["type"] == "RECORD":
                yield message["stream"], message["record"]
