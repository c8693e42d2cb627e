"""The outputs that write files, read as if each stream were a table."""

import shutil
from pathlib import Path

from destination import Destination
from harness import of_type, parse


class SingerFile(Destination):
    def __init__(self):
        self.path = Path("out.singer")
        self.output = {"type": "singer", "path": str(self.path)}

    def messages(self, kind):
        return of_type(parse(self.path.read_bytes()), kind) if self.path.exists() else []

    def tables(self):
        return sorted({message["stream"] for message in self.messages("SCHEMA")})

    def rows(self, table, order=None):
        return [message["record"] for message in self.messages("RECORD") if message["stream"] == table]

    def forget(self):
        self.path.unlink(missing_ok=True)


class JsonlFolder(Destination):
    def __init__(self):
        self.root = Path("out")
        self.output = {"type": "jsonl", "path": str(self.root)}

    def tables(self):
        return sorted(path.stem for path in self.root.glob("*.jsonl"))

    def rows(self, table, order=None):
        return parse((self.root / f"{table}.jsonl").read_bytes())

    def forget(self):
        shutil.rmtree(self.root, ignore_errors=True)
