"""Seeded random archives and pipelines, against the model and across schedules."""

import json
import random
from collections import Counter
from pathlib import Path

import pytest
from harness import of_type, parse, run
from model import Model

NAMES = ["a", "b", "a__b", "é", 'q"\\', "a key that is longer than the scanner predicts"]
SCALARS = [None, True, 0, -17, 10**25, 1.5, 1e-9, 1e22, "", "text", 'é\n"\\😀\x7f', "long " * 30]
TENANTS = ["a", "b", "c", 7, "7", "x y", "é", "e\u0301", -0.5]


def random_value(rng, depth):
    form = rng.randrange(5) if depth else 2
    if form == 0:
        return {name: random_value(rng, depth - 1) for name in rng.sample(NAMES, rng.randrange(4))}
    return [random_value(rng, depth - 1) for _ in range(rng.randrange(3))] if form == 1 else rng.choice(SCALARS)


def random_schema(rng, stream):
    properties = {"id": {"type": ["integer"]}, "at": {"type": ["string", "null"]}}
    if stream != "unsplit":
        properties["tenant"] = {"type": ["string", "number", "null"]}
    for name in rng.sample(["x", "y", "z"], rng.randrange(3)):
        nested = {"type": ["object", "null"], "properties": {"p": {"type": ["integer"]}}}
        properties[name] = rng.choice([nested, {"type": ["object", "null"], "properties": {"q": nested}}])
    return {"type": "SCHEMA", "stream": stream, "schema": {"properties": properties}, "key_properties": ["id"]}


def random_record(rng, stream, number, flawed):
    at = f"19{rng.randrange(60, 80)}-02-{rng.randrange(1, 30 if flawed else 29):02}T03:04:05.{rng.randrange(1000):03}"
    values = {"id": number, "at": rng.choice([None, at + "Z", at + "-07:30"]), "tenant": rng.choice(TENANTS)}
    if flawed and rng.random() < 0.1:
        values["tenant"] = rng.choice([None, "", [1]])
    values |= {name: random_value(rng, 3) for name in rng.sample(NAMES if flawed else NAMES[3:], rng.randrange(3))}
    message = {"type": "RECORD", "stream": stream, "record": dict(rng.sample(list(values.items()), len(values)))}
    return message | rng.choice([{}, {}, {"version": 1, "time_extracted": "2026-01-01T00:00:00Z"}])


def random_archive(rng, flawed):
    streams = ["one", "two", "unsplit"]
    messages = [random_schema(rng, stream) for stream in streams]
    for number in range(300):
        stream, dice = rng.choice(streams), rng.random()
        if dice < 0.1:
            messages.append(random_schema(rng, stream))
        elif dice < 0.15:
            messages.append({"type": rng.choice(["STATE", "OTHER"]), "value": random_value(rng, 2)})
        elif dice < 0.18:
            messages.append({"type": "ACTIVATE_VERSION", "stream": stream, "version": number // 60})
        else:
            messages.append(random_record(rng, stream, number, flawed))
    return b"".join(random_spelling(rng, message) for message in messages)


def random_spelling(rng, message):
    if rng.random() < 0.2:
        message = dict(reversed(message.items()))
    style = {"separators": rng.choice([(",", ":"), (", ", ": "), (" ,", " : ")]), "ensure_ascii": rng.random() < 0.5}
    return json.dumps(message, **style).encode() + rng.choice([b"\n", b"\r\n"])


def random_stages(rng):
    on_missing = rng.choice(["fallback", "drop", "fail"])
    millis = {"type": "long", "unix_timestamp_unit": "milli"}
    counting = {"mode": "incremental_time", "from": 10, "to": 16}
    stages = [
        {
            "split": {
                "stream": "{tenant}-{@stream}",
                "drop": rng.random() < 0.5,
                "on_missing": on_missing,
                "registry": "none",
            }
        },
        {"flatten": {"max_depth": rng.choice([1, 2, 9])}},
        {"add_time": {"to_column": {"name": "time"} | millis, "from_column": {"name": "at"}}},
        {"add_time": {"to_column": {"name": "n"} | millis, "from_value": counting}},
        {"add_time": {"to_column": {"name": "m"} | millis, "from_value": counting}},
    ]
    return rng.sample(stages, rng.randrange(len(stages) + 1))


def in_order(messages):
    return [(message, list(message.get("record", ()))) for message in messages]


@pytest.mark.parametrize("seed", range(80))
def test_engine_matches_the_model(seed):
    rng = random.Random(seed)
    data, stages = random_archive(rng, flawed=seed % 2 == 0), random_stages(rng)
    model = Model(stages)
    for line, message in enumerate(parse(data), 1):
        model.take(line, message)
    Path("in.singer").write_bytes(data)
    pipeline = {"stages": stages, "errors": {"reject_file": "bad.jsonl"}}

    output = run(pipeline, "in.singer", "--threads", 1).stdout
    assert in_order(parse(output)) == in_order(model.output)
    written = Counter(message["stream"] for message in of_type(model.output, "RECORD"))
    for source, threads, chunk in [("in.singer", 2, 50), ("-", 4, 700), ("in.singer", 16, 3000)]:
        schedule = ["--threads", threads, "--chunk-size", chunk, "--summary", "summary.json"]
        assert run(pipeline, source, *schedule, stdin=data).stdout == output
        assert [entry["line"] for entry in parse(Path("bad.jsonl").read_bytes())] == model.rejected_lines
        summary = json.loads(Path("summary.json").read_text())
        assert Counter(summary["streams"]) == written
        assert summary["records"] == {
            "read": len(of_type(parse(data), "RECORD")),
            "written": written.total(),
            "filtered": model.filtered,
            "rejected": len(model.rejected_lines),
            "superseded": 0,
            "already_loaded": 0,
        }


@pytest.mark.parametrize("seed", range(10))
def test_inferred_schemas_do_not_depend_on_the_schedule(seed):
    rng = random.Random(seed)
    records = [random_record(rng, "s", number, flawed=False) for number in range(300)]
    for message in records:
        message["record"]["ids"] = {f"k{rng.randrange(3000)}": rng.choice(SCALARS) for _ in range(seed * 2)}
    data = b"".join(random_spelling(rng, message) for message in records)
    pipeline = {"input": {"missing_schema": "infer"}, "stages": random_stages(rng) if seed % 2 else []}

    output = run(pipeline, "--threads", 1, stdin=data).stdout
    assert len(of_type(parse(output), "RECORD")) == len(records)
    for threads, chunk in [(1, 100), (4, 2000), (8, 20_000)]:
        assert run(pipeline, "--threads", threads, "--chunk-size", chunk, stdin=data).stdout == output
