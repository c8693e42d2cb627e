"""Time distributary beside its peers, check that they wrote the same records, and print the ratios."""

import argparse
import os
from importlib.metadata import version

import mapper_job
import reference_job
from measuring import archive, print_table


def main() -> None:
    parser = argparse.ArgumentParser(prog="perf/run", description=__doc__)
    parser.add_argument("job", nargs="?", choices=["reference", "mapper"], default="reference")
    parser.add_argument("--shapes", nargs="+", default=["events", "narrow", "wide"], help="for the reference job")
    parser.add_argument("--megabytes", type=int, help="500 for the reference job, and 200 for the mapper")
    parser.add_argument("--threads", type=int, default=2, help="every contender is held to this many cores")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: options.threads])

    is_reference = options.job == "reference"
    megabytes = options.megabytes or (500 if is_reference else 200)
    peers = ", ".join(
        f"{peer} {version(peer)}" for peer in (reference_job.PEERS if is_reference else [mapper_job.PEER])
    )
    print(f"{megabytes} MB, {options.threads} threads, medians of {options.runs}; {peers}\n")
    if is_reference:
        paths = {shape: archive(shape, megabytes, options.seed) for shape in options.shapes}
        print_table(
            {shape: reference_job.measure(path, options.threads, options.runs) for shape, path in paths.items()}
        )
    else:
        path = archive("events", megabytes, options.seed)
        print_table({name: mapper_job.measure(name, path, options.runs) for name in mapper_job.MAPS})


if __name__ == "__main__":
    main()
