"""Properties of schema management, and the corpus, in tables and as Singer messages."""

import json
import random
from itertools import pairwise
from pathlib import Path

import jsonschema
import pytest
from destination import UNMAPPED, managed
from drifting_events import assert_recoverable, owners, random_events, shuffled
from harness import CORPUS, SPLIT, of_type, parse, run, with_schemas

SCHEDULES = [(1, 1 << 20, 1000), (2, 300, 0), (8, 2000, 1)]
REFUSALS = {
    "batch-message": "a file of this BATCH",
    "changing-key": "but its table has the key",
    "null-key": "null or absent",
}
FILES = sorted(path for folder in ("events", "singer") for path in (CORPUS / folder).glob("*"))


@pytest.mark.parametrize("seed", range(8))
def test_every_value_can_be_recovered_and_no_schedule_changes_the_tables(out, seed):
    events = random_events(random.Random(seed), 300)
    stages = [SPLIT, *managed(max_columns=[1500, 20][seed % 2], primary_key=[None, "id"][seed // 4])]
    results = []
    for threads, chunk, interval in SCHEDULES:
        out.forget()
        out.load(events, "--threads", threads, "--chunk-size", chunk, stages=stages, commit_interval_ms=interval)
        results.append({table: (list(out.columns(table).items()), out.rows(table, "id")) for table in out.tables()})
    assert results == [results[0]] * len(SCHEDULES)
    rows = {row["id"]: row for _, table in results[0].values() for row in table}
    owner_of = {table: owners(out, table) for table in out.tables()}
    for event in parse(events):
        assert_recoverable(event, rows[event["id"]], owner_of[event["tenant"] + "_events"])


@pytest.mark.parametrize("seed", range(6))
def test_neither_the_order_of_members_nor_the_cuts_between_runs_change_a_table(out, seed):
    rng = random.Random(seed)
    events = random_events(rng, 120)
    stages = managed(max_columns=[1500, 25][seed % 2], primary_key=[None, "id"][seed // 3])

    def loaded(*runs):
        out.forget()
        for text in runs:
            out.load(text, stages=stages)
        return out.columns(), owners(out), out.rows(order="id")

    _, owner_of, rows = whole = loaded(events)
    for event, row in zip(parse(events), rows, strict=True):
        assert_recoverable(event, row, owner_of)
    mixed = shuffled(rng, events).splitlines(keepends=True)
    cuts = [0, *sorted(rng.sample(range(1, 40), 3)), len(mixed)]
    assert loaded(*(b"".join(mixed[start:end]) for start, end in pairwise(cuts))) == whole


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
def test_the_corpus_loads(out, path):
    options = {"format": path.suffix[1:]}
    if path.stem in REFUSALS:
        assert REFUSALS[path.stem] in out.load(b"", path, status=1, **options).stderr
        return
    messages = parse(path.read_bytes())
    count = len(messages if path.suffix == ".jsonl" else of_type(messages, "RECORD"))
    done = out.load(b"", path, **options)
    assert done.counts.get("written", 0) + done.counts.get("superseded", 0) == count
    assert out.load(b"", path, **options).counts.get("already_loaded", 0) == count
    out.forget()
    # Records of a version that is older than their table's are superseded, as in mysql-four-streams.
    outdated = out.load(b"", path, mode="append", **options).counts.get("superseded", 0)
    assert sum(out.count(table) for table in out.tables()) == count - outdated


def test_an_empty_full_table_run_retires_every_derived_row(out, corpus):
    split = [{"split": {"stream": "{code}"}}]
    for name, rows in (("full-table-run1", 7), ("full-table-run2-empty", 0)):
        out.load(b"", corpus / f"singer/{name}.singer", format="singer", stages=split, activate="at_end")
        assert (len(out.tables()), sum(len(out.rows(table)) for table in out.tables())) == (7, rows)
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


def test_the_cap_counts_the_unmapped_column_and_leaves_room_for_the_key(out):
    out.load([{"a": 1, "b": 2, "c": 3, "id": 4}], stages=managed(max_columns=3, primary_key="id"))
    assert out.rows() == [{"a": 1, "id": 4, UNMAPPED: {"b": 2, "c": 3}}]


def test_freeze_adds_no_data_column(out):
    assert "has no table yet" in out.load([{"a": 1}], stages=managed(freeze=True), status=2).stderr
    out.load([{"a": 1}])
    done = out.load([{"a": 2, "b": 3}], stages=managed(freeze=True))
    assert out.rows() == [{"a": 1}, {"a": 2, UNMAPPED: {"b": 3}}]
    assert "_unmapped_data had to be added" in done.stderr


def test_records_with_no_members_are_rows(out):
    out.load([{}, {"a": None}])
    assert out.count("events") == 2
