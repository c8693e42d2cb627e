"""The three ways to run a pipeline."""

import os
import sys
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from typing import Any

from distributary._files import Feeder, Inputs, Writable, write_messages
from distributary._native import Table
from distributary._pipeline import PathName, PipelineSource, native_path, native_pipeline
from distributary._running import Job
from distributary._summary import Progress, Summary


def run(
    pipeline: PipelineSource,
    inputs: Inputs,
    output: PathName | Writable | None = None,
    *,
    threads: int | None = None,
    reload: bool = False,
    load_id: str | None = None,
    progress: Callable[[Progress], object] | None = None,
    on_state: Callable[[Any], object] | None = None,
) -> Summary:
    """Runs `pipeline`, a path or a dict, over `inputs`: paths, bytes or file objects, read in order as one archive.

    A path as `output` overrides the pipeline's `output.path`. A file object takes Singer messages in place of the
    pipeline's output. `on_state` gets each STATE's value once a table or `jsonl` output has stored all before it.
    """
    job = Job(native_pipeline(pipeline), Feeder(inputs), threads, progress, on_state, reload=reload, load_id=load_id)
    if output is None or isinstance(output, str | os.PathLike):
        job.path = None if output is None else native_path(output)
        with suppress(AttributeError, ValueError):  # It may be None, or closed.
            sys.stdout.flush()  # The run may write there, and must not overtake what was printed.
        return job.finish(lambda *_: None)
    if not hasattr(output, "write"):
        raise TypeError(f"output must be a path or a file object, not {type(output).__name__}")
    job.wanted = "messages"
    return job.finish(lambda lines, _: write_messages(output, lines))


def tables(
    pipeline: PipelineSource,
    inputs: Inputs,
    *,
    threads: int | None = None,
    progress: Callable[[Progress], object] | None = None,
    on_state: Callable[[Any], object] | None = None,
) -> dict[str, Table]:
    """Runs as `run` does, and returns the rows of each stream in place of the pipeline's output."""
    job = Job(native_pipeline(pipeline), Feeder(inputs), threads, progress, on_state, "tables")
    return dict(_named_rows(job))


def batches(
    pipeline: PipelineSource,
    inputs: Inputs,
    *,
    threads: int | None = None,
    progress: Callable[[Progress], object] | None = None,
    on_state: Callable[[Any], object] | None = None,
) -> Generator[tuple[str, Table], None, None]:
    """Yields a stream's name and some of its rows, in bounded memory. Closing or dropping it stops the run."""
    return _named_rows(Job(native_pipeline(pipeline), Feeder(inputs), threads, progress, on_state, "batches"))


def _named_rows(job: Job) -> Generator[tuple[str, Table], None, None]:
    with closing(job.results()) as results:
        for name, rows in results:
            yield name.decode(errors="surrogatepass"), rows
