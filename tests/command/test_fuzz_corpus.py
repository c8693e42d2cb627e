"""Each line that the fuzzer keeps, through the program and through Python's JSON reader and the model.

tests/fuzz/run sets FUZZ_CORPUS. Without it, the lines are those of the case files.
"""

import json
import os
import re
from decimal import Decimal, InvalidOperation
from pathlib import Path

import pytest
from harness import ROOT, lines, parse, run
from model import Model

CORPUS = os.environ.get("FUZZ_CORPUS")
FILES = sorted(Path(CORPUS).iterdir() if CORPUS else ROOT.glob("tests/cases/*/*.case"))
LINES = sorted({line for file in FILES for line in file.read_bytes().split(b"\n") if line.strip(b" \t\r")})
INVALID = object()


def reading(line):
    try:
        return json.loads(line.decode(), parse_float=Decimal, parse_constant=lambda _: None)
    except ValueError:
        return INVALID
    except (InvalidOperation, RecursionError):
        return None


def is_record(message):
    kinds = {"stream": str, "record": dict}
    fits = isinstance(message, dict) and all(isinstance(message.get(name), kind) for name, kind in kinds.items())
    return fits and message.get("type") == "RECORD"


def rejected_lines():
    return [entry["line"] for entry in parse(Path("bad.jsonl").read_bytes())]


def test_lines_that_python_refuses_are_rejected():
    # We also take what joining files leaves: a byte-order mark, or two objects on one line.
    invalid = [line for line in LINES if reading(line) is INVALID and not re.search(rb"\xef\xbb\xbf|}\s*{", line)]
    pipeline = {"input": {"format": "jsonl"}, "errors": {"reject_file": "bad.jsonl"}}
    run(pipeline, stdin=b"\n".join([b"{}", *invalid, b""]))
    assert rejected_lines() == list(range(2, len(invalid) + 2))
    assert len(invalid) > 100


SPLIT = {"stream": "{tenant}-{@stream}", "drop": True, "on_missing": "fallback", "registry": "none"}


@pytest.mark.parametrize("stages", [[], [{"flatten": {"max_depth": 2}}], [{"split": SPLIT}]])
def test_records_match_the_model(stages):
    records = [line for line in LINES if is_record(reading(line))]
    # The model leaves out the check that two names differ in more than case.
    streams = {name.casefold(): name for name in sorted(reading(line)["stream"] for line in records)}.values()
    records = [line for line in records if reading(line)["stream"] in streams]
    schema = {"properties": {"id": {"type": ["integer"]}, "tenant": {"type": ["string"]}}}
    data = lines(*({"type": "SCHEMA", "stream": name, "schema": schema, "key_properties": ["id"]} for name in streams))
    data += b"\n".join(records) + b"\n"
    model = Model(stages)
    for number, line in enumerate(data.split(b"\n")[:-1], 1):
        model.take(number, reading(line))

    output = run({"stages": stages, "errors": {"reject_file": "bad.jsonl"}}, stdin=data).stdout
    assert rejected_lines() == model.rejected_lines
    for ours, expected in zip(parse(output), model.output, strict=True):
        assert ours == expected
    assert len(records) > 100
