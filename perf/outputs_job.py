"""The reference job into each output and through each interface, to show any slow path. No peer runs."""

import os
import shutil
import subprocess
from functools import partial
from pathlib import Path

import library_job
from measuring import DATA, NOWHERE, PROGRAM, medians, pipeline_file, process_seconds, reference_into
from postgres_server import PostgresServer

OUTPUT = DATA / "outputs"


def into(path: Path, output: str) -> float:
    shutil.rmtree(OUTPUT, ignore_errors=True)
    os.sync()
    return process_seconds([PROGRAM, "run", reference_into(output, "outputs"), path])


def into_postgres(path: Path) -> float:
    server = PostgresServer()
    try:
        return into(path, f"{{type: postgres, mode: append, url: '{server.url()}'}}")
    finally:
        server.close()


def measure(path: Path, runs: int) -> dict[str, str]:
    """A mapper cannot add the time. Outputs that go to the disk run once."""
    split = {"*": {"__split__": "{tenant}-{@stream}"}}
    config = pipeline_file("mapper", stream_maps=split, flattening_enabled=True, flattening_max_depth=99)
    callers = library_job.commands(path, NOWHERE)
    seconds = medians(
        {
            "Command": partial(process_seconds, callers["The command"]),
            "Python": lambda: float(subprocess.check_output(callers["Python"])),
            "Mapper": partial(process_seconds, [PROGRAM, "--config", config], path),
        },
        runs,
    )
    seconds |= {
        "Singer file": into(path, f"{{path: {OUTPUT}/out.singer}}"),
        "zstd file": into(path, f"{{path: {OUTPUT}/out.singer.zst}}"),
        "jsonl": into(path, f"{{type: jsonl, path: {OUTPUT}}}"),
        "Delta": into(path, f"{{type: delta, mode: append, path: {OUTPUT}}}"),
        "PostgreSQL": into_postgres(path),
    }
    return {name: f"{path.stat().st_size / value / 1e6:,.0f}" for name, value in seconds.items()}
