"""Time distributary beside its peers, check that they wrote the same records, and print the ratios."""

import argparse
import os
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import delta_job
import history_job
import inference_job
import library_job
import mapper_job
import matrix_job
import outputs_job
import postgres_job
import reference_job
import scaling_job
import spark_job
import tables_job
from generate import ARCHIVES, CORPUS, REAL
from measuring import archive, print_table, transposed

USUAL_SHAPES = ["events", "narrow", "wide"]
ALL_SHAPES = [shape for shape in ARCHIVES if shape not in REAL or CORPUS.is_dir()]


class Job(NamedTuple):
    measure: Callable[[Path, int], dict[str, str]]
    megabytes: int
    shapes: Sequence[str] = USUAL_SHAPES
    peers: Sequence[str] = ()


JOBS = {
    "reference": Job(reference_job.measure, 500, peers=reference_job.PEERS),
    "matrix": Job(matrix_job.measure, 200, ALL_SHAPES, reference_job.PEERS),
    "outputs": Job(outputs_job.measure, 200, ALL_SHAPES),
    "inference": Job(inference_job.measure, 500),
    "postgres": Job(postgres_job.measure, 300, ["events"]),
    "delta": Job(delta_job.measure, 300, ["events", "wide", "optional", "narrow"], delta_job.PEERS),
    "tables": Job(tables_job.measure, 300, tables_job.SHAPES, tables_job.PEERS),
    "library": Job(library_job.measure, 500),
    "spark": Job(spark_job.measure, 1000, ["events"]),
}


def print_heading(options: argparse.Namespace, megabytes: int, peers: Sequence[str]) -> None:
    versions = "".join(f"; {peer} {version(peer)}" for peer in peers)
    print(f"{megabytes} MB, {options.threads} threads, medians of {options.runs}{versions}\n")


def run_job(job: Job, options: argparse.Namespace) -> None:
    megabytes = options.megabytes or job.megabytes
    print_heading(options, megabytes, job.peers)
    shapes = options.shapes or job.shapes
    results = {shape: job.measure(archive(shape, megabytes, options.seed), options.runs) for shape in shapes}
    print_table(transposed(results) if job.shapes is ALL_SHAPES else results)
    if job.measure is matrix_job.measure:
        print("\n" + matrix_job.chart(results))


def run_mapper(options: argparse.Namespace) -> None:
    megabytes = options.megabytes or 200
    print_heading(options, megabytes, [mapper_job.PEER])
    path = archive("events", megabytes, options.seed)
    print_table({name: mapper_job.measure(name, path, options.runs) for name in mapper_job.MAPS})


def main() -> None:
    parser = argparse.ArgumentParser(prog="perf/run", description=__doc__)
    parser.add_argument("job", nargs="?", choices=[*JOBS, "mapper", "scaling", "history"], default="reference")
    shapes = f"of {', '.join(ARCHIVES)}; for scaling, of {', '.join(scaling_job.SHAPES)}"
    parser.add_argument("--shapes", nargs="+", help=shapes)
    parser.add_argument("--megabytes", type=int, help="each job has its own default, as for the shapes")
    parser.add_argument("--threads", type=int, default=2, help="every contender is held to this many cores")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: options.threads])

    if options.job == "scaling":
        for shape in options.shapes or scaling_job.SHAPES:
            print_table({shape: scaling_job.measure(shape, options.threads, options.runs)})
    elif options.job == "history":
        print_table(history_job.measure_outputs(options.threads, options.runs))
    elif options.job == "mapper":
        run_mapper(options)
    else:
        run_job(JOBS[options.job], options)


if __name__ == "__main__":
    main()
