"""The same records with their SCHEMA, and as bare lines whose schema is inferred."""

from functools import partial
from pathlib import Path
from typing import Any

from measuring import PROGRAM, Command, bare_records, medians, pipeline_file, process_seconds

JOBS: dict[str, list[dict[str, Any]]] = {
    "no stage": [],
    "split and flatten": [{"split": {"stream": "{tenant}-{@stream}"}}, {"flatten": {}}],
    "manage_schema": [{"manage_schema": {"primary_key": "id"}}],
}


def measure(path: Path, runs: int) -> dict[str, str]:
    column = {}
    for name, stages in JOBS.items():
        commands: dict[str, Command] = {
            form: [PROGRAM, "run", pipeline_file(form, input={"format": form}, stages=stages), source]
            for form, source in (("singer", path), ("jsonl", bare_records(path)))
        }
        seconds = medians({form: partial(process_seconds, words) for form, words in commands.items()}, runs)
        column[name] = (
            f"{seconds['jsonl']:.3f} s / {seconds['singer']:.3f} s = **{seconds['jsonl'] / seconds['singer']:.2f}**"
        )
    return column
