"""The reference job on every shape and in every form of input, each beside the peer that is fastest there."""

import os
import shutil
import subprocess
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from measuring import DATA, NOWHERE, medians, process_seconds
from reference_job import PEERS, check_same_records, ours, peer_seconds, serial_shares

SMALL_FILES = 10_000
PEER_START_SECONDS = 1  # Python and its imports, which a peer leaves out of its own time.
PACKERS = {"gzip": (["gzip", "-c"], ".gz"), "zstd": (["zstd", "-qc"], ".zst")}
Contender = Callable[[], float]


def packed(path: Path, packer: str) -> Path:
    command, suffix = PACKERS[packer]
    target = path.with_suffix(".json" + suffix)  # The peers go by the name.
    if not target.exists():
        process_seconds([*command, path], stdout=(partial_file := DATA / "packing"))
        partial_file.rename(target)
    return target


def through_pipes(path: Path, middle: list[str | Path]) -> float:
    return process_seconds(["bash", "-c", 'set -o pipefail; cat "$0" | "$@" | cat', path, *middle])


def race(own: Contender, peer: Callable[..., float], runs: int) -> tuple[float, str, float]:
    """Every peer runs once, and the fastest then takes turns with us. Gives our time, its name, and its time."""
    first: dict[str, float] = {}
    # Some take many minutes over small files, so Polars leads, and a peer is stopped once it has lost.
    for name in sorted(PEERS, key=lambda name: name != "polars"):
        with suppress(subprocess.TimeoutExpired):
            first[name] = peer(name, timeout=min(first.values()) + PEER_START_SECONDS if first else None)
    best = min(first, key=first.__getitem__)
    seconds = medians({"own": own, best: partial(peer, best)}, runs)
    return seconds["own"], best, seconds[best]


def measure(path: Path, runs: int) -> dict[str, str]:
    threads = len(os.sched_getaffinity(0))

    def ratio_for(files: Path) -> tuple[float, str, float]:
        def peer(name: str, timeout: float | None = None) -> float:
            return peer_seconds(name, path, NOWHERE, files, timeout=timeout)

        return race(partial(process_seconds, ours([files], threads)), peer, runs)

    def cell(own: float, best: str, seconds: float) -> str:
        return f"**{seconds / own:.1f}** {best}"

    check_same_records(path, threads)
    from_file = ratio_for(path)
    row = {"Our time (s)": f"{from_file[0]:.3f}", "File": cell(*from_file)}
    for packer in PACKERS:
        row[packer] = cell(*ratio_for(packed(path, packer)))
    folder = DATA / "small-files"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    pieces = ["split", "-d", "-a", "5", "-n", f"l/{SMALL_FILES}", "-e", "--additional-suffix=.json"]
    subprocess.run([*pieces, path, f"{folder}/"], check=True)
    row[f"{SMALL_FILES:,} files"] = cell(*ratio_for(folder / "*.json"))
    shutil.rmtree(folder)

    seconds = medians(
        {
            "pipe": partial(through_pipes, path, ours([], threads)),
            "cat": partial(through_pipes, path, ["cat"]),
            "all threads": partial(process_seconds, ours([path], threads)),
            "one thread": partial(process_seconds, ours([path], 1)),
        },
        runs,
    )
    return row | {
        "Pipe, of cat's speed": f"{seconds['cat'] / seconds['pipe']:.0%}",
        "Pipe, of ours from a file": f"{seconds['all threads'] / seconds['pipe']:.0%}",
        "Times one thread": f"{seconds['one thread'] / seconds['all threads']:.2f}",
        "Serial": f"{serial_shares(path, threads)[0]:.1%}",
    }


def chart(rows: dict[str, dict[str, str]]) -> str:
    """The ratios from a plain file, for Mermaid."""
    ratios = {shape: float(row["File"].split("**")[1]) for shape, row in rows.items()}
    shapes = sorted(ratios, key=ratios.__getitem__, reverse=True)
    return "\n".join(
        [
            "```mermaid",
            "xychart-beta horizontal",
            f"  x-axis [{', '.join(shapes)}]",
            f'  y-axis "Times the fastest peer" 0 --> {int(max(ratios.values())) + 1}',
            f"  bar {[ratios[shape] for shape in shapes]}",
            "```",
        ]
    )
