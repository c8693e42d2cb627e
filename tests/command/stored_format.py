"""The loads that made tests/stored/format-1, and a way back to the state that they left."""

import hashlib
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from database import Database
from harness import ROOT, SPLIT, execute, lines, run

STORED = ROOT / "tests/stored/format-1"
EXPORT_RECORD = Path("exported/_lakefs/exported/main/c1/.hourly.json")
WORKING_FOLDER = "${WORKING_FOLDER}"
TIMED = {"add_time": {"to_column": {"name": "time"}, "from_column": {"name": "at"}}}


@dataclass(frozen=True)
class Load:
    input: str
    ids: dict[str, list[int]]  # Of the stored rows, by table.
    stages: list = field(default_factory=list)
    partition_by: str | None = None  # Only in Delta.
    rejects: bool = False
    load_id: str | None = None  # With one, the input is piped in.

    def run(self, out, *inputs, status=0):
        stream = self.input.split(".")[0]
        partitions = {"partition_by": self.partition_by} if self.partition_by and not isinstance(out, Database) else {}
        pipeline = {
            "input": {"format": "singer"} if self.input.endswith(".singer") else {"format": "jsonl", "stream": stream},
            "stages": self.stages,
            "output": out.output | partitions,
            "errors": {"reject_file": "rejected.jsonl" if self.rejects else None},
        }
        if self.load_id:
            return run(pipeline, "--load-id", self.load_id, stdin=Path(self.input).read_bytes(), status=status)
        return run(pipeline, *(inputs or [self.input]), status=status)


LOADS = {
    "keyless": Load("clicks", {"clicks": [1, 2, 3, 3]}),
    "keyed": Load("accounts.jsonl", {"accounts": [1, 2]}, [{"manage_schema": {"primary_key": "id"}}]),
    "messageId": Load("mails.jsonl", {"mails": [1, 2]}),
    "types": Load("kinds.jsonl", {"kinds": [1, 2]}),
    "clashes": Load("clashes.jsonl", {"clashes": [1, 2]}),
    "split": Load("orders.singer", {"acme_orders": [1, 2], "globex_orders": [3]}, [SPLIT]),
    "partitioned": Load("readings.jsonl", {"readings": [1, 2]}, partition_by="day"),
    "partitioned by text": Load("undated.jsonl", {"undated": [1]}, partition_by="day"),
    "gaps": Load("gaps.jsonl", {"gaps": [1, 3, 5]}, [TIMED], rejects=True),
    "withheld version": Load("withheld.singer", {"withheld": [0, 2]}, [TIMED], rejects=True),
    "load id": Load("piped.jsonl", {"piped": [1, 2]}, load_id="2025-03-04"),
    "unfinished": Load("unfinished.jsonl", {"unfinished": [1, 2]}),  # Its last line is cut short.
    "past 1 MiB": Load("long.jsonl", {"long": list(range(20))}, [{"select": {"patterns": ["*", "!long.noise"]}}]),
    "hourly": Load("hourly", {"hourly": list(range(12))}),
}


def long_record(number):
    """Of 64 KiB. SHAKE gives the same noise in every release of Python."""
    return {"id": number, "noise": hashlib.shake_128(f"format-1 {number}".encode()).hexdigest(32 << 10)}


def lay_out_inputs():
    shutil.copytree(STORED / "inputs", ".", dirs_exist_ok=True)
    Path("long.jsonl").write_bytes(lines(*map(long_record, range(20))))


def restore(out):
    """Puts the inputs into the working folder, and the tables into `out`."""
    lay_out_inputs()
    if isinstance(out, Database):
        execute([out.server.programs / "psql", "-Xq1", "-v", "ON_ERROR_STOP=1", "-f", STORED / "postgres.sql", out.url])
    else:
        shutil.copytree(STORED / "lake", out.root)


def restore_export():
    shutil.copytree(STORED / "exported", "exported")
    EXPORT_RECORD.write_text(EXPORT_RECORD.read_text().replace(WORKING_FOLDER, str(Path.cwd())))
