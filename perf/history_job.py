"""What loading again costs once a destination has had many files."""

import json
import shutil
import statistics
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from measuring import DATA, PROGRAM, pipeline_file
from postgres_server import PostgresServer

WORK = DATA / "history"
TABLES = 200


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


class Loads:
    """Bare events, split by tenant, into an empty lake or else into an empty schema of that server."""

    def __init__(self, server: PostgresServer | None, threads: int) -> None:
        self.server, self.threads = server, threads
        shutil.rmtree(WORK, ignore_errors=True)
        (WORK / "in").mkdir(parents=True)
        self.files = 0
        output = {"type": "postgres", "url": server.url()} if server else {"type": "delta", "path": str(WORK / "lake")}
        stages = [{"split": {"stream": "{tenant}"}}]
        self.pipeline = pipeline_file("history", input={"format": "jsonl"}, stages=stages, output=output)
        self.sql("SET client_min_messages = error; DROP SCHEMA IF EXISTS public CASCADE")

    def sql(self, statement: str) -> str:
        if self.server is None:
            return ""
        return subprocess.check_output(
            [self.server.programs / "psql", "-XqtA", self.server.url(), "-c", statement], text=True
        )

    def add_files(self, count: int, tables: int) -> "Loads":
        """Each has one record for each table."""
        for number in range(self.files, self.files + count):
            records = ({"tenant": f"t{table}", "file": number} for table in range(tables))
            (WORK / f"in/{number}.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
        self.files += count
        return self

    def run(self) -> Cost:
        words: list[str | Path] = [PROGRAM, "run", self.pipeline, WORK / "in", "--threads", str(self.threads)]
        timed = subprocess.run(["time", "-f", "%e %U %S %M", *words], stderr=subprocess.PIPE)
        if timed.returncode != 0:
            sys.exit(timed.stderr.decode())
        seconds, user, system, kilobytes = map(float, timed.stderr.splitlines()[-1].split())
        return Cost(seconds, user + system, kilobytes * 1024 / 1e6)

    def stored_megabytes(self) -> float:
        """Of all but the rows."""
        sizes = (
            "SELECT sum(pg_total_relation_size(oid)) FROM pg_class WHERE relkind = 'r' AND relname ~ '^_distributary_'"
        )
        logs = (path for folder in ("*/_delta_log", "_distributary") for path in WORK.glob(f"lake/{folder}/*"))
        return (int(self.sql(sizes) or 0) + sum(path.stat().st_size for path in logs)) / 1e6


def measure(server: PostgresServer | None, threads: int, runs: int) -> dict[str, str]:
    def one_more_file(loads: Loads) -> float:
        return statistics.median(loads.add_files(1, TABLES).run().cpu_seconds for _ in range(runs))

    first = statistics.median(Loads(server, threads).add_files(1, TABLES).run().cpu_seconds for _ in range(runs))
    loads = Loads(server, threads).add_files(3000, TABLES)
    peak, stored = loads.run().megabytes, loads.stored_megabytes()
    later = one_more_file(loads)
    row = {
        "The first file into 200 tables, CPU": f"{first:.2f} s",
        "One more after 3,000": f"{later:.2f} s ({later / first:.1f} times)",
        "Logs and history after 3,000": f"{stored:.2f} MB",
        "Resident while loading 3,000": f"{peak:.0f} MB",
    }
    for count in (2_000, 20_000, 200_000):
        row[f"{count:,} files into one table, CPU"] = (
            f"{Loads(server, threads).add_files(count, 1).run().cpu_seconds:.2f} s"
        )
    loads = Loads(server, threads).add_files(100_000, 1)
    loads.run()
    row["Nothing new in 100,000 files"] = f"{statistics.median(loads.run().seconds for _ in range(runs)):.2f} s"
    return row


def measure_outputs(threads: int, runs: int) -> dict[str, dict[str, str]]:
    DATA.mkdir(parents=True, exist_ok=True)
    server = PostgresServer("fsync=off")
    try:
        return {"Delta": measure(None, threads, runs), "PostgreSQL": measure(server, threads, runs)}
    finally:
        server.close()
        shutil.rmtree(WORK, ignore_errors=True)
