"""Other people's real files, and a real target."""

import csv
import json
import sys
from pathlib import Path

import pytest
from harness import CORPUS, ROOT, execute, of_type, parse, run, with_schemas, without_repeated_schemas
from jsonschema import Draft4Validator as Validator

ARCHIVES = sorted(path.name for path in CORPUS.glob("singer/*.singer")) or ["absent"]


def is_valid(message, schema):
    """Two files have a root type that JSON Schema lacks."""
    return Validator(schema | {"type": "object"}).is_valid(message["record"])


@pytest.mark.parametrize("name", ARCHIVES)
def test_passes_through_unchanged(corpus, name):
    path = corpus / "singer" / name
    output = run({}, path).stdout
    assert parse(output) == list(without_repeated_schemas(parse(path.read_bytes())))
    assert run({}, "--threads", 4, "--chunk-size", 300, stdin=path.read_bytes()).stdout == output


@pytest.mark.parametrize("settings", [{}, {"max_depth": 1, "arrays": "keep"}, {"names": "snake", "separator": "_"}])
@pytest.mark.parametrize("name", [name for name in ARCHIVES if name != "batch-message.singer"])
def test_valid_records_stay_valid_when_flattened(corpus, name, settings):
    path = corpus / "singer" / name
    before = with_schemas(parse(path.read_bytes()))
    after = with_schemas(parse(run({"stages": [{"flatten": settings}]}, path).stdout))
    for original, flat in zip(before, after, strict=True):
        assert not any(isinstance(value, dict) for value in flat[0]["record"].values())
        assert is_valid(*flat) or not is_valid(*original)


def test_a_batch_whose_file_is_gone_is_not_passed_on_unflattened(corpus):
    done = run({"stages": ["flatten"]}, corpus / "singer/batch-message.singer", status=1)
    assert "batch-message.singer:3: error: a file of this BATCH: cannot open /tmp/stream.json.gz" in done.stderr
    assert [message["type"] for message in parse(done.stdout)] == ["SCHEMA", "ACTIVATE_VERSION"]


@pytest.mark.parametrize(
    ("name", "line", "cause"),
    [
        ("text-line-in-stream.singer", 3, "not a JSON object"),
        ("record-for-undeclared-stream.singer", 3, "has had no SCHEMA"),
        ("record-before-schema.singer", 1, "has had no SCHEMA"),
    ],
)
def test_invalid_files_get_a_clear_error(corpus, name, line, cause):
    done = run({}, corpus / "invalid" / name, status=1)
    error, remedy = done.stderr.splitlines()
    assert f"{name}:{line}: error: " in error
    assert cause in error
    assert remedy.startswith("  help: ")
    assert len(done.stdout.splitlines()) == line - 1


def test_an_empty_full_table_run_retires_the_last_runs_streams(corpus):
    pipeline = {"stages": [{"split": {"stream": "{@stream}_{code}"}}]}
    first = parse(run(pipeline, corpus / "singer/full-table-run1.singer").stdout)
    second = parse(run(pipeline, corpus / "singer/full-table-run2-empty.singer").stdout)
    streams = sorted(message["stream"] for message in of_type(first, "RECORD"))
    assert len(streams) == 7
    assert [(message["type"], message["stream"]) for message in second[:14]] == [
        (kind, stream) for stream in streams for kind in ("SCHEMA", "ACTIVATE_VERSION")
    ]


def load_into_sdk_target(messages):
    """Meltano's CSV target is built on the Singer SDK, which validates each record against its SCHEMA."""
    Path("target.json").write_text(json.dumps({"output_path": "tables", "file_naming_scheme": "{stream_name}.csv"}))
    done = execute([Path(sys.executable).with_name("target-csv"), "--config", "target.json"], stdin=messages)
    return done, {path.stem: list(csv.DictReader(path.open(encoding="utf-8"))) for path in Path("tables").iterdir()}


def test_the_example_loads_into_an_sdk_target():
    examples = ROOT / "graphs/examples"
    output = execute([ROOT / "scripts/run", "run", examples / "tenants.yaml", examples / "tenants.singer"]).stdout
    done, tables = load_into_sdk_target(output)
    assert {name: len(rows) for name, rows in tables.items()} == {"acme_orders": 2, "globex_orders": 1, "plans": 1}
    assert tables["globex_orders"][0]["ship_to_city"] == "São Paulo"
    assert tables["globex_orders"][0]["time"] == "1772358310250"
    assert parse(done.stdout)[-1] == {"bookmarks": {"orders": {"updatedAt": "2026-03-02T14:00:00Z"}}}


def test_a_real_capture_loads_into_an_sdk_target(corpus):
    path = corpus / "singer/carbon-intensity.singer"
    _, tables = load_into_sdk_target(
        run({"stages": [{"split": {"stream": "{@stream}_{fuel}"}}, "flatten"]}, path).stdout
    )
    assert sum(name.startswith("generationmix_") for name in tables) == 9
    assert sum(map(len, tables.values())) == 8347
