"""Awkward archives at one size and at ten times it. Time should grow tenfold at most, and memory not at all."""

import json
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from typing import Any

from measuring import DATA, PROGRAM, Command, pipeline_file
from postgres_server import PostgresServer

Lines = Iterator[str]


def schema(**more: Any) -> str:
    properties = {"id": {"type": "integer"}, "tenant": {"type": "string"}, "at": {"type": "string"}} | more
    return json.dumps({"type": "SCHEMA", "stream": "s", "schema": {"properties": properties}, "key_properties": ["id"]})


def record(number: int, tenants: int = 3, more: str = "") -> str:
    members = f'"id":{number},"tenant":"t{number % tenants}","at":"2026-01-02T03:04:05Z"{more}'
    return f'{{"type":"RECORD","stream":"s","record":{{{members}}}}}'


def streams(count: int, records: int) -> Lines:
    yield schema()
    yield from (record(number, count) for number in range(records))


def columns(count: int, records: int) -> Lines:
    yield schema(**{f"c{column}": {"type": ["integer", "null"]} for column in range(count)})
    values = "".join(f',"c{column}":{column}' for column in range(count))
    yield from (record(number, more=values) for number in range(records))


def keyed_by_ids(records: int) -> Lines:
    yield schema()
    yield from (record(n, more=f',"by":{{"a{n}":1,"b{n}":{{"x":"y"}},"c{n}":[2]}}') for n in range(records))


def before_each(message: Callable[[int], str], records: int) -> Lines:
    yield schema()
    for number in range(records):
        yield from (message(number), record(number))


SAME_SCHEMA = schema()
SHAPES: dict[str, Callable[[int], Lines]] = {
    "more-streams": lambda times: streams(10_000 * times, 30_000 * times),
    "100000-streams": lambda times: streams(100_000, 300_000 * times),
    "more-tables": lambda times: streams(100 * times, 300 * times),
    "id-keys": lambda times: keyed_by_ids(200_000 * times),
    "more-columns": lambda times: columns(1_000 * times, 100),
    "10000-columns": lambda times: columns(10_000, 300 * times),
    "same-schema": lambda times: before_each(lambda _: SAME_SCHEMA, 200_000 * times),
    "new-schema": lambda times: before_each(lambda n: schema(v={"type": "string", "title": str(n)}), 10_000 * times),
    "state": lambda times: before_each(lambda n: f'{{"type":"STATE","value":{{"at":{n}}}}}', 300_000 * times),
}
SPLIT = "{tenant}_{@stream}"
TIME = {"to_column": {"name": "time", "type": "long"}, "from_column": {"name": "at"}}
STAGES = [{"split": {"stream": SPLIT}}, {"flatten": {}}, {"add_time": TIME}]


def commands(shape: str, server: PostgresServer) -> dict[str, Command]:
    def run(name: str, **settings: Any) -> Command:
        return [PROGRAM, "run", pipeline_file(f"scaling-{name}", **settings)]

    maps = {"s": {"twice": "id * 2", "at": None, "__split__": SPLIT}}
    config = pipeline_file("scaling-mapper", stream_maps=maps, flattening_enabled=True, flattening_max_depth=9)
    messages: dict[str, Command] = {
        "Singer": run("singer", stages=STAGES),
        "Mapper": [PROGRAM, "--config", config, "--input"],
    }
    if shape.endswith("streams"):  # A file or table for each would measure the disk.
        return messages
    return messages | {
        "JSONL": run("jsonl", stages=STAGES, output={"type": "jsonl", "path": str(DATA / "scaling/jsonl")}),
        "PostgreSQL": run("postgres", stages=STAGES[:1], output={"type": "postgres", "url": server.url()}),
        "Delta": run("delta", stages=STAGES[:1], output={"type": "delta", "path": str(DATA / "scaling/delta")}),
    }


def cost(command: Command, server: PostgresServer) -> tuple[float, float]:
    """Our own CPU seconds and peak megabytes, into an empty destination. Other work on the machine changes neither."""
    shutil.rmtree(DATA / "scaling", ignore_errors=True)
    emptying = "SET client_min_messages = error; DROP SCHEMA IF EXISTS public CASCADE"
    subprocess.run([server.programs / "psql", "-Xq", server.url(), "-c", emptying], check=True)
    timed = subprocess.run(["time", "-f", "%U %S %M", *command], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    if timed.returncode != 0:
        sys.exit(timed.stderr.decode())
    user, system, kilobytes = map(float, timed.stderr.splitlines()[-1].split())
    return user + system, kilobytes * 1024 / 1e6


def measure(shape: str, threads: int, runs: int) -> dict[str, str]:
    DATA.mkdir(parents=True, exist_ok=True)
    paths = [DATA / f"{shape}-{times}.singer" for times in (1, 10)]
    for path, times in zip(paths, (1, 10), strict=True):
        if not path.exists():
            with (partial := path.with_suffix(".partial")).open("w") as out:
                out.writelines(line + "\n" for line in SHAPES[shape](times))
            partial.rename(path)
    row = {"Input": "{:.3g} → {:.3g} MB".format(*(path.stat().st_size / 1e6 for path in paths))}
    row |= dict.fromkeys(["Singer", "Mapper", "JSONL", "PostgreSQL", "Delta"], "")
    server = PostgresServer("fsync=off", "max_locks_per_transaction=1000")
    try:
        for name, command in commands(shape, server).items():
            small, large = (
                sorted(cost([*command, path, "--threads", str(threads)], server) for _ in range(runs))[runs // 2]
                for path in paths
            )
            row[name] = f"{small[0]:.2f} → {large[0]:.2f} s, {small[1]:.0f} → {large[1]:.0f} MB"
    finally:
        server.close()
    return row
