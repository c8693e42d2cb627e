"""Drives a native run from the calling thread."""

import atexit
import json
import weakref
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any

from distributary import _native
from distributary._errors import Error, warn
from distributary._files import Feeder
from distributary._summary import Progress, Summary, progress_from, summary_from

_runs: weakref.WeakSet[_native.Run] = weakref.WeakSet()


@atexit.register
def _stop_runs() -> None:
    for run in list(_runs):
        run.stop()


@dataclass
class Job:
    pipeline: _native.Pipeline
    feeder: Feeder
    threads: int | None
    progress: Callable[[Progress], object] | None
    on_state: Callable[[Any], object] | None
    wanted: str | None = None  # "messages", "batches" or "tables", in place of the pipeline's output.
    path: bytes | None = None
    reload: bool = False
    load_id: str | None = None

    def __post_init__(self) -> None:
        if self.threads is not None and (not isinstance(self.threads, int) or self.threads < 1):
            raise ValueError(f"threads must be a whole number from 1, or None for all cores, not {self.threads!r}")

    def results(self) -> Generator[tuple[bytes, _native.Table], None, Summary]:
        """Yields what is wanted: lines of messages, or a stream's name and rows. Closing it stops the run."""
        callbacks = {"progress": self.progress, "state": self.on_state}
        reports = {kind for kind, callback in callbacks.items() if callback is not None}
        reports.update([self.wanted] if self.wanted else [])
        run = _native.Run(
            self.pipeline, self.feeder.native_inputs, self.path, reports, self.threads or 0, self.reload, self.load_id
        )
        try:
            _runs.add(run)
            while True:
                match run.take():
                    case None:
                        self.feeder.feed_or_wait(run)
                    case "warning", _, problem:
                        warn(problem)
                    case "progress", text, _ if self.progress is not None:
                        self.progress(progress_from(text))
                    case "state", text, _ if self.on_state is not None:
                        self.on_state(json.loads(text))
                    case "end", _, _:
                        return _outcome(run)
                    case _, text, rows:
                        yield text, rows
        finally:
            run.stop()

    def finish(self, receive: Callable[[bytes, _native.Table], object]) -> Summary:
        results = self.results()
        try:
            while True:
                try:
                    result = next(results)
                except StopIteration as end:
                    summary: Summary = end.value
                    return summary
                receive(*result)
        finally:
            results.close()


def _outcome(run: _native.Run) -> Summary:
    summary = summary_from(run.summary())
    try:
        run.raise_failure()
    except Error as error:
        summary["status"] = "failed"
        error.summary = summary
        raise
    return summary
