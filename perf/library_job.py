"""The reference job called from Python and from C++, beside the command; and a call on 100 records.

The command and the C++ job are timed as processes. Python times its one call, in a process that has just started.
"""

import filecmp
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

from measuring import BUILD, DATA, NOWHERE, PERF, PROGRAM, Command, medians, process_seconds

PIPELINE = PERF / "reference.yaml"
SMALL_RECORDS = 100
SMALL_CALLS = 1000


def commands(path: Path, output: Path) -> dict[str, Command]:
    return {
        "The command": [PROGRAM, "run", PIPELINE, path, "-o", output],
        "C++": [BUILD / "bin/replay_job", PIPELINE, output, path],
        "Python": [sys.executable, __file__, path, output, "1"],
    }


def check_same_output(path: Path) -> None:
    expected, output = DATA / "command.out", DATA / "library.out"
    process_seconds(commands(path, expected)["The command"])
    for caller in ("C++", "Python"):
        process_seconds(commands(path, output)[caller])
        if not filecmp.cmp(expected, output, shallow=False):
            sys.exit(f"{caller} and the command wrote different bytes for {path.name}")
        output.unlink()
    expected.unlink()


def first_records(path: Path) -> Path:
    small, records = path.with_suffix(".small"), 0
    with path.open("rb") as lines, small.open("wb") as out:
        for line in lines:
            out.write(line)
            records += json.loads(line)["type"] == "RECORD"
            if records == SMALL_RECORDS:
                break
    return small


def measure(path: Path, runs: int) -> dict[str, str]:
    check_same_output(path)
    words = commands(path, NOWHERE)
    seconds = medians(
        {
            "The command": lambda: process_seconds(words["The command"]),
            "C++": lambda: process_seconds(words["C++"]),
            "Python": lambda: float(subprocess.check_output(words["Python"])),
        },
        runs,
    )
    small = float(subprocess.check_output([sys.executable, __file__, first_records(path), NOWHERE, str(SMALL_CALLS)]))
    return {
        **{f"{name} (s)": f"{value:.3f}" for name, value in seconds.items()},
        **{
            f"**{name} / the command**": f"**{seconds[name] / seconds['The command']:.2f}**"
            for name in ("C++", "Python")
        },
        f"**A call from Python on {SMALL_RECORDS} records (ms)**": f"**{small * 1000:.2f}**",
    }


def median_call_seconds(source: str, output: str, calls: int) -> float:
    """Each call reads and checks the pipeline file again."""
    sys.path.append(str(BUILD / "python"))
    import distributary

    times = []
    for _ in range(calls):
        start = time.perf_counter()
        distributary.run(PIPELINE, [source], output)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


if __name__ == "__main__":
    print(median_call_seconds(sys.argv[1], sys.argv[2], int(sys.argv[3])))
