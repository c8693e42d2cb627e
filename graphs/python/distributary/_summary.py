"""What a run reports: plain dicts, shaped as the command's `--summary`."""

import json
from typing import Any, TypedDict


class Records(TypedDict):
    read: int
    written: int
    filtered: int
    rejected: int
    superseded: int
    already_loaded: int


class Summary(TypedDict):
    status: str
    records: Records
    streams: dict[str, int]
    notices: dict[str, int]
    misfits: dict[str, dict[str, int]]
    left_out: list[str]
    input_bytes: int
    seconds: float
    state: Any


class Progress(TypedDict):
    records: Records
    input_bytes: int
    total_input_bytes: int | None
    seconds: float


def summary_from(text: bytes) -> Summary:
    """From the JSON of `--summary`, with the last state, if there is one, as JSON text under "state"."""
    summary: Summary = json.loads(text.decode(errors="surrogateescape"))
    state = summary.get("state")
    summary["state"] = None if state is None else json.loads(state)
    return summary


def progress_from(text: bytes) -> Progress:
    so_far = json.loads(text)
    return {
        "records": so_far["records"],
        "input_bytes": so_far["input_bytes"],
        "total_input_bytes": so_far["total_input_bytes"],
        "seconds": so_far["seconds"],
    }
