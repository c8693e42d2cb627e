"""Seeded random maps, expressions and records, through us and through the real meltano-map-transform.

Where the two may differ, the row of docs/meltano.md that says so is named; otherwise they must agree.
DIFFERENTIAL_SEEDS=100 runs more of them.
"""

import json
import os
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest
from harness import PROGRAM, comparable, execute, lines, parse
from random_expressions import DECIMALS, GRAMMAR, INTEGERS, MOMENTS, TEXTS, random_expression

SEEDS = range(int(os.environ.get("DIFFERENTIAL_SEEDS", "3")))
ENVIRONMENT = os.environ | {"TZ": "America/New_York"}
# The real mapper's errors under F16 and F17, where we give a result.
FIXED_FAULTS = re.compile(r"NumberTooHigh|IterableTooLong|TypeError\(.*('float' and 'decimal|Decimal' and 'float')")
CONFIG = {"word": "wörd", "rate": 1.085, "cent": 0.01}


def random_record(rng):
    def text():
        return json.dumps(rng.choice(TEXTS))

    def numbers(names, choices):
        return "".join(f'"{name}":{rng.choice(choices)},' for name in names)

    return (
        f'{{"id":1,{numbers("ij", INTEGERS)}{numbers("de", DECIMALS)}"small":{rng.randrange(4)},'
        f'"s":{text()},"t":{text()},'
        f'"flag":{rng.choice(["true", "false"])},"nothing":null,"at":"{rng.choice(MOMENTS)}","tags":[{text()},"a"],'
        f'"o":{{"name":{text()},"size":{rng.choice(DECIMALS)},"deep":{{"n":[1]}}}}}}'
    )


def schema_line(stream):
    def of(kind, **more):
        return {"type": [kind], **more}

    nested = {"name": of("string"), "size": of("number"), "deep": of("object", properties={"n": of("array")})}
    properties = {
        "id": {"type": "integer"},
        "i": of("integer"),
        "d": of("number"),
        "s": of("string", maxLength=99),
        "tags": of("array"),
        "o": of("object", properties=nested),
    }
    body = {"type": "object", "properties": properties, "required": ["id", "s"]}
    return lines({"type": "SCHEMA", "stream": stream, "schema": body, "key_properties": ["id"]}).decode()


def record_line(rng, stream):
    return f'{{"type":"RECORD","stream":"{stream}","record":{random_record(rng)},"version":3}}\n'


def both_answers(cases):
    """For each case, the real mapper's messages and ours. None stands for a failure."""
    script = Path(__file__).with_name("reference_mapper.py")
    reference = execute([sys.executable, script], stdin=lines(*cases), env=ENVIRONMENT).stdout
    for (config, text), theirs in zip(cases, map(json.loads, reference.splitlines()), strict=True):
        Path("config.json").write_text(config)
        ours = subprocess.run(
            [PROGRAM, "--config", "config.json", "--threads", "1"],
            input=text.encode(),
            capture_output=True,
            env=ENVIRONMENT,
        )
        assert ours.returncode in (0, 1, 2), (config, text, ours.stderr)
        yield (
            list(comparable(parse(theirs["output"].encode()))) if "output" in theirs else None,
            list(comparable(parse(ours.stdout))) if ours.returncode == 0 else None,
            f"{config}\n{text.splitlines()[-1]}\n{theirs.get('error', '')}{ours.stderr.decode()}",
        )


@pytest.mark.parametrize("seed", SEEDS)
def test_expressions(seed):
    rng = random.Random(seed)
    cases = []
    for _ in range(1000):
        expression = random_expression(rng, rng.choice([*GRAMMAR, "text", "text", "text"]), rng.randrange(1, 4))
        maps = {"s": {"id": "id", "value": expression, "spelled": f"str([{expression}])", "__else__": None}}
        cases.append(
            (json.dumps({"stream_maps": maps, "stream_map_config": CONFIG}), schema_line("s") + record_line(rng, "s"))
        )
    differences, evaluated = [], 0
    for theirs, ours, story in both_answers(cases):
        evaluated += theirs is not None
        if (theirs and theirs[1]) != (ours and ours[1]) and not FIXED_FAULTS.search(story):
            differences.append(
                f"{story}\ntheirs: {theirs and theirs[1][0]['record']}\nours:   {ours and ours[1][0]['record']}"
            )
    assert not differences, "\n\n".join(differences)
    assert evaluated > 700


def random_map(rng, listed=False):
    assignments = {
        "i": ["__NULL__", "self + 1", "int(d)"],
        "d": [None, "self * 2"],
        "s": [None, "self.lower()", "'fixed'", "md5(t)"],
        "tags": [None, "self[:1]", "[x for x in tags if x]"],
        "o": [None, "self"],
        "copy": ["id", "float(i)", "bool(s)", "__stream_name__", "__original_stream_name__", "json.dumps(tags)"],
        "when": ["datetime.datetime.fromisoformat(at)", "datetime.datetime.fromisoformat(at).date()"],
        "popped": ["o.pop('name')", "str(tags.append('new'))"],
        "__filter__": [None, "i > 0", "s", "flag or d < 2"],
        "__key_properties__": [None, [], ["id"]],
    }
    if listed:  # The real one would then type these as strings: F8.
        assignments |= {"i": ["int(d)"], "d": ["d"], "tags": ["tags"], "o": ["o"], "popped": ["str(o.get('x'))"]}
    return {name: rng.choice(assignments[name]) for name in rng.sample(sorted(assignments), rng.randrange(5))}


def random_config(rng):
    """Copies come from an entry that lists its properties: otherwise the real one lets them share one schema."""
    maps = {}
    for pattern in rng.sample(["orders", "users", "log_?", "[a-o]*", "*"], rng.randrange(1, 4)):
        maps[pattern] = random_map(rng, listed=True) | {"id": "id", "__else__": None}
        if rng.random() < 0.3:
            maps[pattern]["__alias__"] = rng.choice(["'new_' + __stream_name__", "__stream_name__.upper()"])
    if rng.random() < 0.5:
        maps = {rng.choice(["orders", "*"]): random_map(rng)}
    elif rng.random() < 0.5:
        maps["audit"] = {"__source__": "users", "id": "id", "who": "s", "__else__": "__NULL__"}
    flattening = {
        "flattening_enabled": True,
        "flattening_max_depth": rng.randrange(3),
        "flattening_separator": rng.choice(["__", "."]),
    }
    return {"stream_maps": maps} | (flattening if rng.random() < 0.5 else {})


@pytest.mark.parametrize("seed", SEEDS)
def test_maps(seed):
    rng = random.Random(seed)
    streams = ["orders", "users", "log_1"]
    cases = []
    for _ in range(100):
        activation = {"type": "ACTIVATE_VERSION", "stream": rng.choice(streams), "version": 3}
        records = "".join(record_line(rng, rng.choice(streams)) for _ in range(6))
        text = (
            "".join(map(schema_line, streams))
            + records
            + lines(activation, {"type": "STATE", "value": {"n": 1}}).decode()
        )
        cases.append((json.dumps(random_config(rng)), text))
    for theirs, ours, story in both_answers(cases):
        assert theirs is not None, story
        assert ours == theirs, story
