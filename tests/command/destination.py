"""What the tests of every table output share."""

import json
import subprocess
from pathlib import Path

from harness import command, execute, lines

UNMAPPED = "_unmapped_data"


class Destination:
    """A subclass sets `output`, and has tables(), columns(), rows(), count(), drop() and forget()."""

    def ids(self, table="events"):
        return [row["id"] for row in self.rows(table, "id")]

    def command(self, *arguments, stages=(), format="jsonl", rejects=False, **output):
        pipeline = {
            "input": {"format": format},
            "stages": list(stages),
            "output": self.output | output,
            "errors": {"reject_file": "bad.jsonl" if rejects else None},
        }
        return command(pipeline, "--summary", "summary.json", *arguments)

    def load(self, data, *arguments, status=0, **options):
        """`data` is piped in: bytes, or a list of records or of Singer messages. The result gains `counts`."""
        if isinstance(data, list):
            options.setdefault("format", "singer" if data[0].get("type", "").isupper() else "jsonl")
            data = lines(*data)
        done = execute(self.command(*arguments, **options), data, status)
        if Path("summary.json").exists():
            done.summary = json.loads(Path("summary.json").read_text())
            done.counts = {name: count for name, count in done.summary["records"].items() if count}
        return done


def managed(**settings):
    return [{"manage_schema": settings}]


def activate(version, stream="s"):
    return {"type": "ACTIVATE_VERSION", "stream": stream, "version": version}


def start(words):
    return subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def feed(process, *messages):
    """Returns once the messages are committed."""
    process.stdin.write(lines(*messages, {"type": "STATE", "value": "fed"}))
    process.stdin.flush()
    assert process.stdout.readline() == b'"fed"\n'
