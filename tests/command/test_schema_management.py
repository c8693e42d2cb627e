"""Properties of schema management, and the corpus, in PostgreSQL and as Singer messages."""

import json
import random
from pathlib import Path

import jsonschema
import pytest
from database import managed
from drifting_events import assert_recoverable, random_events
from harness import CORPUS, SPLIT, of_type, parse, run, with_schemas

SCHEDULES = [(1, 1 << 20, 1000), (2, 300, 0), (8, 2000, 1)]
REFUSALS = {
    "batch-message": "a file of this BATCH",
    "changing-key": "but its table has the key",
    "null-key": "null or absent",
}
FILES = sorted(path for folder in ("events", "singer") for path in (CORPUS / folder).glob("*"))


@pytest.mark.parametrize("seed", range(8))
def test_every_value_can_be_recovered_and_no_schedule_changes_the_tables(db, seed):
    events = random_events(random.Random(seed), 300)
    stages = [SPLIT, *managed(max_columns=[1500, 20][seed % 2], primary_key=[None, "id"][seed // 4])]
    results = []
    for threads, chunk, interval in SCHEDULES:
        db.query("DROP SCHEMA public CASCADE")
        db.load(events, "--threads", threads, "--chunk-size", chunk, stages=stages, commit_interval_ms=interval)
        results.append({table: (list(db.columns(table).items()), db.rows(table, "id")) for table in db.tables()})
    assert results == [results[0]] * len(SCHEDULES)
    rows = {row["id"]: row for _, table in results[0].values() for row in table}
    for event in parse(events):
        assert_recoverable(event, rows[event["id"]], lambda name: "_xmin" if name == "xmin" else name)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("stages", [[], managed(max_columns=30)])
def test_events_become_a_valid_singer_stream_whose_schema_is_sent_only_when_it_changes(seed, stages):
    events = random_events(random.Random(seed), 300)
    pipeline = {"input": {"format": "jsonl"}, "stages": [SPLIT, *stages]}
    outputs = {
        run(pipeline, "--threads", threads, "--chunk-size", chunk, stdin=events).stdout
        for threads, chunk, _ in SCHEDULES
    }
    assert len(outputs) == 1
    messages = parse(outputs.pop())
    for message, schema in with_schemas(messages):
        jsonschema.Draft7Validator(schema).validate(message["record"])
    sent = [json.dumps(message) for message in of_type(messages, "SCHEMA")]
    assert len(set(sent)) == len(sent)
    assert len(of_type(messages, "RECORD")) == 300


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_the_corpus_loads(db, path):
    options = {"format": path.suffix[1:]}
    if path.stem in REFUSALS:
        assert REFUSALS[path.stem] in db.load(b"", path, status=1, **options).stderr
        return
    messages = parse(path.read_bytes())
    count = len(messages if path.suffix == ".jsonl" else of_type(messages, "RECORD"))
    done = db.load(b"", path, **options)
    assert done.counts.get("written", 0) + done.counts.get("superseded", 0) == count
    assert db.load(b"", path, **options).counts.get("already_loaded", 0) == count
    db.query("DROP SCHEMA public CASCADE")
    db.load(b"", path, mode="append", **options)
    assert sum(db.query(f'SELECT count(*) FROM "{table}"')[0][0] for table in db.tables()) == count


def test_an_empty_full_table_run_retires_every_derived_row(db, corpus):
    split = [{"split": {"stream": "{code}"}}]
    for name, rows in (("full-table-run1", 7), ("full-table-run2-empty", 0)):
        db.load(b"", corpus / f"singer/{name}.singer", format="singer", stages=split)
        assert (len(db.tables()), sum(len(db.rows(table)) for table in db.tables())) == (7, rows)
    assert not Path(".distributary").exists()


@pytest.mark.parametrize("indent", [None, 1, "\t"])
def test_json_input_gives_the_records_of_its_lines(indent):
    events = [json.loads(line) for line in random_events(random.Random(0), 200).replace(b"1e400", b"1").splitlines()]
    events.append({"text": '\\"]} [{\\', "long": '\\"' * 100})
    array = json.dumps(events, indent=indent)
    documents = "\r\n".join(json.dumps(event, indent=indent) for event in events)
    for text, chunk in ((array, 1), (array, 33), ("\ufeff" + array, 1 << 20), (documents, 7)):
        done = run({"input": {"format": "json"}}, "--chunk-size", chunk, stdin=text.encode())
        assert [message["record"] for message in of_type(parse(done.stdout, float), "RECORD")] == events
