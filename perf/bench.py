"""Time distributary beside its peers, check that they wrote the same records, and print the ratios."""

import argparse
import os
from importlib.metadata import version

import delta_job
import inference_job
import library_job
import mapper_job
import postgres_job
import reference_job
import scaling_job
import tables_job
from measuring import archive, print_table

MEGABYTES = {
    "reference": 500,
    "mapper": 200,
    "inference": 500,
    "postgres": 300,
    "delta": 300,
    "tables": 300,
    "library": 500,
}
SHAPES = {
    "mapper": ["events"],
    "postgres": ["events"],
    "delta": ["events", "wide", "optional", "narrow"],
    "tables": tables_job.SHAPES,
}
PEERS = {
    "reference": reference_job.PEERS,
    "mapper": [mapper_job.PEER],
    "delta": delta_job.PEERS,
    "tables": tables_job.PEERS,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="perf/run", description=__doc__)
    parser.add_argument("job", nargs="?", choices=[*MEGABYTES, "scaling"], default="reference")
    parser.add_argument(
        "--shapes",
        nargs="+",
        help=f"of events, narrow, wide and optional; for scaling, of {', '.join(scaling_job.SHAPES)}",
    )
    parser.add_argument("--megabytes", type=int, help=f"by default {MEGABYTES}")
    parser.add_argument("--threads", type=int, default=2, help="every contender is held to this many cores")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: options.threads])

    if options.job == "scaling":
        for shape in options.shapes or scaling_job.SHAPES:
            print_table({shape: scaling_job.measure(shape, options.threads, options.runs)})
        return
    job, runs, megabytes = options.job, options.runs, options.megabytes or MEGABYTES[options.job]
    peers = "".join(f"; {peer} {version(peer)}" for peer in PEERS.get(job, []))
    print(f"{megabytes} MB, {options.threads} threads, medians of {runs}{peers}\n")
    shapes = options.shapes or SHAPES.get(job, ["events", "narrow", "wide"])
    paths = {shape: archive(shape, megabytes, options.seed) for shape in shapes}
    if job == "reference":
        print_table({shape: reference_job.measure(path, options.threads, runs) for shape, path in paths.items()})
    elif job == "mapper":
        print_table({name: mapper_job.measure(name, paths[shapes[0]], runs) for name in mapper_job.MAPS})
    else:
        measure = {
            "inference": inference_job.measure,
            "postgres": postgres_job.measure,
            "delta": delta_job.measure,
            "tables": tables_job.measure,
            "library": library_job.measure,
        }[job]
        print_table({shape: measure(path, runs) for shape, path in paths.items()})


if __name__ == "__main__":
    main()
