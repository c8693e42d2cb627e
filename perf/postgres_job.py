"""Loading PostgreSQL beside psql's \\copy of the finished rows, Meltano's target and dlt."""

import subprocess
import sys
from functools import partial
from pathlib import Path

from measuring import (
    BUILD,
    DATA,
    PERF,
    PROGRAM,
    Command,
    bare_records,
    medians,
    peak_megabytes,
    pipeline_file,
    process_seconds,
)
from postgres_server import PostgresServer

LOADERS = BUILD / "venv/loaders/bin"


class Bench:
    def __init__(self, server: PostgresServer, path: Path) -> None:
        self.server, self.path = server, path

    def psql(self, statement: str) -> Command:
        return [self.server.programs / "psql", "-XAtq", "-v", "ON_ERROR_STOP=1", self.server.url(), "-c", statement]

    def query(self, statement: str) -> str:
        return subprocess.check_output(self.psql("SET client_min_messages = error; " + statement), text=True).strip()

    def ours(self, mode: str, *options: str) -> Command:
        output = {"type": "postgres", "url": self.server.url(), "schema": "loaded", "mode": mode}
        return [PROGRAM, "run", pipeline_file(mode, output=output), self.path, *options]

    def reload(self) -> float:
        self.query("CHECKPOINT")
        return process_seconds(self.ours("upsert", "--reload"))

    def timed(self, command: Command, rows: str, prepare: str = "", stdin: Path | None = None) -> float:
        """Into a new schema, on a server with nothing left to write; the rows are counted afterwards."""
        self.query(f"DROP SCHEMA IF EXISTS loaded, loaded_staging CASCADE; CREATE SCHEMA loaded; {prepare}")
        self.query("CHECKPOINT")
        seconds = process_seconds(command, stdin) if stdin else process_seconds(command)
        if self.query("SELECT count(*) FROM loaded.events") != rows:
            sys.exit(f"{command[0]} did not load {rows} rows")
        return seconds

    def model(self, mode: str) -> str:
        """Keeps the table that we make, and gives the statement that makes an equal one."""
        self.query("DROP SCHEMA IF EXISTS loaded CASCADE")
        subprocess.run(self.ours(mode), stdout=subprocess.DEVNULL, check=True)
        self.query(f"CREATE TABLE {mode}_model (LIKE loaded.events INCLUDING ALL)")
        return f"CREATE TABLE loaded.events (LIKE {mode}_model INCLUDING ALL)"

    def meltano(self) -> Command:
        url = self.server.url().replace("postgresql:", "postgresql+psycopg:")
        settings = {"default_target_schema": "loaded", "flattening_enabled": True, "flattening_max_depth": 9}
        config = pipeline_file(
            "target-postgres",
            sqlalchemy_url=url,
            use_copy=True,
            add_record_metadata=False,
            activate_version=False,
            **settings,
        )
        return [LOADERS / "target-postgres", "--config", config]

    def dlt(self, rows: str) -> float:
        command: Command = [
            LOADERS / "python",
            PERF / "dlt_peer.py",
            bare_records(self.path),
            self.server.folder,
            DATA / "dlt.seconds",
        ]
        self.timed(command, rows)
        return float((DATA / "dlt.seconds").read_text())


def measure(path: Path, runs: int) -> dict[str, str]:
    server = PostgresServer()
    try:
        bench = Bench(server, path)
        plain, keyed = bench.model("append"), bench.model("upsert")
        rows, text = bench.query("SELECT count(*) FROM loaded.events"), DATA / "finished-rows.tsv"
        subprocess.run(bench.psql(f"\\copy loaded.events TO '{text}'"), check=True)
        copy = bench.psql(f"\\copy loaded.events FROM '{text}'")
        seconds = medians(
            {
                "append": partial(bench.timed, bench.ours("append"), rows),
                "psql, into the same table": partial(bench.timed, copy, rows, plain),
                "psql, into the keyed table": partial(bench.timed, copy, rows, keyed),
                "upsert": partial(bench.timed, bench.ours("upsert"), rows),
                "upsert, every key there already": bench.reload,
            },
            runs,
        )
        megabytes = peak_megabytes(bench.ours("upsert", "--reload"))
        seconds["target-postgres, one run"] = bench.timed(bench.meltano(), rows, stdin=path)
        seconds["dlt, one run"] = bench.dlt(rows)
    finally:
        server.close()
    upsert = seconds["upsert"]
    return {
        "Rows": f"{int(rows):,}",
        **{f"{name} (s)": f"{value:.2f}" for name, value in seconds.items()},
        "**append, share of psql's time**": f"**{seconds['append'] / seconds['psql, into the same table']:.2f}**",
        "**upsert, share of psql's time**": f"**{upsert / seconds['psql, into the keyed table']:.2f}**",
        "upsert, share of psql's time without the key": f"{upsert / seconds['psql, into the same table']:.2f}",
        "**upsert, times target-postgres**": f"**{seconds['target-postgres, one run'] / upsert:.0f}**",
        "**upsert, times dlt**": f"**{seconds['dlt, one run'] / upsert:.0f}**",
        "Peak resident memory (MB)": f"{megabytes:.0f}",
    }
