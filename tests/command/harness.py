"""Runs the real program, and builds and reads Singer messages."""

import json
import os
import subprocess
from decimal import Decimal
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("DISTRIBUTARY_PROGRAM", ROOT / "build/bin/distributary"))
CORPUS = ROOT.parent / "shared/corpus"

SPLIT = {"split": {"stream": "{tenant}_{@stream}"}}


def command(pipeline, *arguments, verb="run"):
    Path("pipeline.json").write_text(json.dumps(pipeline))
    return [PROGRAM, verb, "pipeline.json", *map(str, arguments)]


def execute(words, stdin=b"", status=0, **options):
    done = subprocess.run(words, input=stdin, capture_output=True, timeout=120, **options)
    done.stderr = done.stderr.decode()
    assert status in (None, done.returncode), done.stderr
    return done


def run(pipeline, *arguments, verb="run", **options):
    return execute(command(pipeline, *arguments, verb=verb), **options)


def schema(stream="s", **properties):
    declared = {name: {"type": kind} for name, kind in ({"id": "integer", "tenant": "string"} | properties).items()}
    return {"type": "SCHEMA", "stream": stream, "schema": {"properties": declared}, "key_properties": ["id"]}


def record(stream="s", **values):
    return {"type": "RECORD", "stream": stream, "record": values}


def lines(*messages):
    return b"".join(json.dumps(message).encode() + b"\n" for message in messages)


def archive(records, tenants=7):
    return lines(schema(), *(record(id=n, tenant=f"t{n % tenants}") for n in range(records)))


def parse(data, number=Decimal):
    """Strict JSON, with every digit kept."""

    def refuse(constant):
        raise ValueError(constant)

    return [json.loads(line, parse_float=number, parse_constant=refuse) for line in data.splitlines() if line.strip()]


def of_type(messages, kind):
    return [message for message in messages if message["type"] == kind]


def with_schemas(messages):
    """Each RECORD message, with the JSON Schema in force for it."""
    schemas = {}
    for message in messages:
        if message["type"] == "SCHEMA":
            schemas[message["stream"]] = message["schema"]
        elif message["type"] == "RECORD":
            yield message, schemas[message["stream"]]


def without_repeated_schemas(messages):
    last = {}
    for message in messages:
        if message["type"] == "SCHEMA":
            if last.get(message["stream"]) == message:
                continue
            last[message["stream"]] = message
        yield message


def mapper(config, *arguments, **options):
    Path("config.json").write_text(config if isinstance(config, str) else json.dumps(config))
    return execute([PROGRAM, "--config", "config.json", *map(str, arguments)], **options)


def comparable(messages):
    """Makes the order of members count in records and properties, and keeps 1 apart from True."""

    def exact(value):
        if isinstance(value, dict):
            return [(name, exact(item)) for name, item in value.items()]
        return [exact(item) for item in value] if isinstance(value, list) else (value, isinstance(value, bool))

    for message in without_repeated_schemas(messages):
        message.pop("time_extracted", None)
        yield message, exact(message.get("record")), list(message.get("schema", {}).get("properties", ()))
