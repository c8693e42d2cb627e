"""Records that fit the input SCHEMA fit the output SCHEMA, on seeded random schemas of every form."""

import json
import random
from pathlib import Path

import pytest
from harness import lines, parse, run, with_schemas
from jsonschema import Draft202012Validator as Validator

NAMES = ["a", "bC", "time", "time_"]
SCALAR_TYPES = ["string", "integer", "number", "boolean", "null"]


def random_object(rng, depth):
    names = rng.sample(NAMES, rng.randrange(4))
    schema = {
        "type": rng.choice(["object", ["object", "null"], ["object", "string", "array"]]),
        "properties": {name: random_property(rng, depth - 1) for name in names},
    }
    extras = [
        {"required": rng.sample(NAMES, 1)},
        {"additionalProperties": rng.choice([False, False, {"type": ["object", "integer"]}])},
        {"patternProperties": {"^t": rng.choice([{}, {"type": "array"}])}},
        {"minProperties": 2},
        {"maxProperties": 3},
        {"dependentRequired": {"a": ["tenant"]}},
    ]
    for extra in rng.sample(extras, rng.randrange(3)):
        schema |= extra
    return schema


def random_property(rng, depth):
    forms = [
        lambda: {"type": rng.sample(SCALAR_TYPES, 3)},
        lambda: {"type": ["array", "null"], "items": random_property(rng, 0)},
        lambda: rng.choice([{}, True, {"enum": [1, "x", None]}, {"enum": [[], {}, 1]}, {"$ref": "#/$defs/thing"}]),
        lambda: {"anyOf": [{"type": "string", "enum": ["x"]}, {"type": "null"}]},
        lambda: {rng.choice(["anyOf", "oneOf", "allOf"]): [random_property(rng, depth - 1) for _ in range(2)]},
        lambda: random_object(rng, depth),
        lambda: random_object(rng, depth),
    ]
    return rng.choice(forms if depth > 0 else forms[:4])()


def random_value(rng, depth):
    if depth > 0 and rng.random() < 0.4:
        return {name: random_value(rng, depth - 1) for name in rng.sample(NAMES, rng.randrange(3))}
    return rng.choice([None, True, 1, 2.5, "x", [], [1], {}])


def random_stream(rng, stream):
    schema = random_object(rng, 3) | {"type": "object", "$defs": {"thing": {"type": ["object", "integer"]}}}
    schema["properties"]["tenant"] = {"type": ["string", "null"]}
    candidates = (
        {name: random_value(rng, 2) for name in rng.sample(NAMES, rng.randrange(4))}
        | {"tenant": rng.choice(["x", None])}
        for _ in range(60)
    )
    yield {"type": "SCHEMA", "stream": stream, "schema": schema}
    for values in filter(Validator(schema).is_valid, candidates):
        yield {"type": "RECORD", "stream": stream, "record": values}


def random_stages(rng):
    flatten = {
        "max_depth": rng.choice([1, 9]),
        "arrays": rng.choice(["text", "keep"]),
        "names": rng.choice(["keep", "snake"]),
    }
    stages = [
        {"split": {"stream": "{tenant}_{@stream}", "drop": True}},
        {"flatten": flatten | {"separator": "/"}},
        {"add_time": {"to_column": {"name": "time"}, "from_value": {"value": 0}}},
    ]
    return rng.sample(stages, rng.randrange(1, 4))


@pytest.mark.parametrize("seed", range(30))
def test_valid_records_stay_valid(seed):
    rng = random.Random(seed)
    messages = [message for number in range(25) for message in random_stream(rng, f"s{number}")]
    output = parse(run({"stages": random_stages(rng)}, stdin=lines(*messages)).stdout, number=float)
    checked = list(with_schemas(output))
    assert len(checked) == len(messages) - 25 > 100
    for message, schema in checked:
        Validator(schema).validate(message["record"])


@pytest.mark.parametrize("seed", range(30))
def test_a_jsonl_schema_fits_every_version(seed):
    rng = random.Random(seed)
    messages = [message for number in range(24) for message in random_stream(rng, f"s{number % 8}")]
    run({"output": {"type": "jsonl", "path": "out"}}, "--chunk-size", 1000, stdin=lines(*messages))
    checked = 0
    for path in Path("out").glob("*.jsonl"):
        validator = Validator(json.loads(path.with_suffix(".schema.json").read_text()))
        for values in parse(path.read_bytes(), number=float):
            validator.validate(values)
            checked += 1
    assert checked == len(messages) - 24


@pytest.mark.parametrize("seed", range(5))
def test_records_fit_their_inferred_schema(seed):
    rng = random.Random(seed)
    messages = [message for message in random_stream(rng, "s") if message["type"] == "RECORD"]
    messages += [
        {"type": "RECORD", "stream": "s", "record": {"tenant": "x", "a": random_value(rng, 3)}} for _ in range(99)
    ]
    pipeline = {"input": {"missing_schema": "infer"}, "stages": random_stages(rng)}
    checked = list(with_schemas(parse(run(pipeline, stdin=lines(*messages)).stdout, number=float)))
    assert len(checked) == len(messages)
    for message, schema in checked:
        Validator(schema).validate(message["record"])
        assert set(message["record"]) <= set(schema["properties"])
