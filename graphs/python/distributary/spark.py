"""Spreads a load over Spark's executors. Spark schedules the steps of graphs/spread.h, and shuffles their bytes."""

from __future__ import annotations

import os
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple

from distributary import _native
from distributary._errors import ConfigurationError, Error, Problem, warn
from distributary._pipeline import PathName, PipelineSource, native_path, native_pipeline
from distributary._summary import Summary, summary_from

if TYPE_CHECKING:
    from pyspark import RDD, SparkContext
    from pyspark.sql import SparkSession

__all__ = ["replay"]

_PART_BYTES = 256 << 20
_Precedents = dict[tuple[int, int, int], bytes]


class _Part(NamedTuple):
    number: int
    is_last: bool
    steps: list[bytes]


class _Report(NamedTuple):
    precedents: _Precedents
    summary: bytes
    trace: bytes
    findings: bytes
    warnings: list[Problem]
    failure: Error | None
    rejects: list[bytes]


class _Commit(NamedTuple):
    tables: bytes
    rejects: bytes
    warnings: list[Problem]


@dataclass(frozen=True)
class _Plan:
    spread: _native.Spread
    working_folder: str
    probe: bytes | None  # A file that the driver has put in the output's folder.


def replay(
    spark: SparkSession,
    pipeline: PipelineSource,
    inputs: PathName | Iterable[PathName],
    output: PathName | None = None,
    *,
    reload: bool = False,
) -> Summary:
    """Loads `inputs` into the pipeline's tables as `distributary.run` would, with one commit for each table.

    Every executor needs this package, and must see the inputs and the output under the same paths as the driver.
    """
    start = time.monotonic()
    context = spark.sparkContext
    spread = _native.Spread.plan(native_pipeline(pipeline), None if output is None else native_path(output), reload)
    paths = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    driver = spread.drive([native_path(path) for path in paths])
    spread = driver.spread()
    parts = _cut(driver.steps(), context.defaultParallelism)
    committers = 1 if driver.needs_one_committer() else context.defaultParallelism
    with ExitStack() as stack:
        probe = None
        if (folder := spread.local_folder()) is not None:
            os.makedirs(folder, exist_ok=True)
            made = stack.enter_context(tempfile.NamedTemporaryFile(dir=folder, prefix=b".distributary-"))
            probe = os.path.join(folder, os.path.basename(os.fsencode(made.name)))
        plan = _Plan(spread, os.getcwd(), probe)
        reports, parcels = _read(context, plan, parts, committers)
        for problem in dict.fromkeys(problem for report in reports for problem in report.warnings):
            warn(problem)
        reject_file = spread.open_reject_file()
        if reject_file:
            reject_file.keep(b"".join(lines for report in reports for lines in report.rejects))
        syncs = spread.follow_syncs([report.trace for report in reports])
        recorded = driver.record([report.findings for report in reports])
        outcomes = context.runJob(parcels, partial(_commit, plan, syncs, recorded), range(committers))

    commits = [outcome for outcome in outcomes if isinstance(outcome, _Commit)]
    for commit in commits:
        if reject_file:
            reject_file.keep(commit.rejects)
        for problem in commit.warnings:
            warn(problem)
    try:
        if failure := next((outcome for outcome in outcomes if isinstance(outcome, Error)), None):
            raise failure
        summaries = [report.summary for report in reports]
        return summary_from(driver.finish(summaries, [commit.tables for commit in commits], time.monotonic() - start))
    finally:
        for problem in driver.take_warnings():
            warn(problem)


def _cut(steps: list[tuple[bytes, int]], cores: int) -> list[_Part]:
    """Into runs of neighbouring steps, of about equal size."""
    total = sum(size for _, size in steps)
    share = max(1, min(_PART_BYTES, total // (2 * cores)))
    slots, before = [], 0
    for step, size in steps:
        slots.append(((before + size // 2) // share, step))
        before += size
    groups = [[step for _, step in group] for _, group in groupby(slots, lambda slot: slot[0])] or [[]]
    return [_Part(number, number == len(groups) - 1, group) for number, group in enumerate(groups)]


def _read(context: SparkContext, plan: _Plan, parts: list[_Part], committers: int) -> tuple[list[_Report], RDD[Any]]:
    """Runs the parts until they find no new precedent. Reports go to one more partition, after those of the parcels."""
    tasks = context.parallelize(parts, len(parts))
    # A first look saves shuffling rows that were made without precedents. Nobody needs those of the last part.
    precedents = _with_new(plan, {}, context.runJob(tasks, partial(_look, plan), range(len(parts) - 1)))
    # Each round settles at least one more part.
    for _ in range(len(parts) + 1):
        shuffled = tasks.flatMap(partial(_ship, plan, precedents, committers)).partitionBy(committers + 1, int)
        reports = [report for _, (_, report) in sorted(context.runJob(shuffled, list, [committers]))]
        known, precedents = precedents, _with_new(plan, precedents, [report.precedents for report in reports[:-1]])
        if len(precedents) == len(known):
            if failure := next((report.failure for report in reports if report.failure), None):
                raise failure
            return reports, shuffled.values()
    remedy = "leave the files alone while they are loaded, and do not name streams after the clock"
    raise ConfigurationError(Problem("the inputs gave other tables each time that they were read", remedy))


def _with_new(plan: _Plan, known: _Precedents, found: list[_Precedents]) -> _Precedents:
    candidates = known | {place: text for precedents in found for place, text in precedents.items()}
    return known if len(candidates) == len(known) else known | plan.spread.condense(candidates)


# The rest runs on the executors.


@contextmanager
def _as_on_the_driver(plan: _Plan) -> Iterator[None]:
    own_folder = os.getcwd()
    with suppress(OSError):  # Only relative paths need it, and they then fail in their own words.
        os.chdir(plan.working_folder)
    try:
        yield
    finally:
        os.chdir(own_folder)


def _run(plan: _Plan, precedents: _Precedents, committers: int, part: _Part, send: Callable[..., None]) -> _Report:
    from pyspark import TaskContext

    task = TaskContext.get()
    with _as_on_the_driver(plan):
        if plan.probe is not None and not os.path.exists(plan.probe):
            cause = f"an executor does not see the driver's folder {os.fsdecode(os.path.dirname(plan.probe))}"
            remedy = "write to S3, or to a folder that every machine has mounted at that path"
            return _Report({}, b"", b"", b"", [], ConfigurationError(Problem(cause, remedy)), [])
        return _Report(*plan.spread.run(*part, precedents, committers, send, task.cpus() if task else 1), [])


def _look(plan: _Plan, parts: Iterable[_Part]) -> list[_Precedents]:
    return [_run(plan, {}, 0, part, lambda *_: None).precedents for part in parts]


def _ship(plan: _Plan, precedents: _Precedents, committers: int, part: _Part) -> Iterator[tuple[int, Any]]:
    rejects: list[bytes] = []
    parcels: list[tuple[int, int]] = []
    # The engine pushes and Spark pulls, so the parcels wait in a file.
    with tempfile.TemporaryFile() as waiting:

        def send(committer: int | None, data: bytes) -> None:
            if committer is None:
                rejects.append(data)
            else:
                parcels.append((committer, waiting.write(data)))

        report = _run(plan, precedents, committers, part, send)
        yield committers, (part.number, report._replace(rejects=rejects))
        waiting.seek(0)
        for committer, size in [] if report.failure else parcels:
            yield committer, waiting.read(size)


def _commit(plan: _Plan, syncs: bytes, recorded: bytes, parcels: Iterable[bytes]) -> list[_Commit | Error]:
    with _as_on_the_driver(plan):
        try:
            return [_Commit(*plan.spread.commit(parcels, syncs, recorded))]
        except Error as error:  # Spark would turn it into one of its own.
            return [error]
