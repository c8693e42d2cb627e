"""Keys, modes, versions, deletions and table names in every table output."""

import gzip
import json
import re

import pytest
from destination import activate, managed
from harness import SPLIT, archive, record, schema


def versioned(version, **values):
    return record(**values) | {"version": version}


def test_the_last_record_of_a_key_replaces_the_whole_row(out):
    done = out.load([schema(), record(id=1, a=1), record(id=2, a=2), record(id="1", b=3)])
    assert done.counts == {"read": 3, "written": 2, "superseded": 1}
    assert out.rows("s") == [{"id": 1, "b": 3}, {"id": 2, "a": 2}]
    out.load([schema(), record(id=2, tenant="t")])
    assert out.rows("s") == [{"id": 1, "b": 3}, {"id": 2, "tenant": "t"}]


def test_message_id_is_the_key_only_if_the_first_event_has_it(out):
    out.load([{"messageId": "m", "id": 1, "type": "page"}, {"messageId": "m", "id": 2}])
    assert out.ids() == [2]
    out.forget()
    out.load([{"id": 1, "type": "page", "message": {"id": "m"}}, {"messageId": "m", "id": 2, "type": "page"}])
    assert out.ids() == [1, 2]


def test_append_keeps_every_record_and_a_later_upsert_needs_no_constraint(out):
    out.load([schema(), record(id=1), record(id=1), record(id=2), record(id=None)], mode="append")
    assert len(out.rows("s")) == 4
    out.load([schema(), record(id=1, tenant="t")])
    assert out.rows("s") == [{"id": 1, "tenant": "t"}, {"id": 2}, {}]


def test_replace_changes_nothing_until_the_input_has_ended_well(out):
    out.load([schema(), record(id=-1)])
    options = {"format": "singer", "mode": "replace", "commit_interval_ms": 0}
    state = b'{"type":"STATE","value":1}\n'
    assert out.load(archive(3000) + state + b"{", "--chunk-size", 999, status=1, **options).stdout == b""
    assert out.ids("s") == [-1]
    assert out.load(archive(3000) + state + archive(10), "--chunk-size", 999, **options).stdout == b"1\n"
    assert out.ids("s") == list(range(3000))
    out.load([schema()], mode="replace")
    assert out.ids("s") == []


@pytest.mark.parametrize(
    ("key", "cause"), [(None, "is null or absent"), ("x", "cannot hold this record's value"), (1.5, "cannot hold")]
)
def test_a_record_without_a_usable_key_is_bad_and_what_precedes_it_is_loaded(out, key, cause):
    done = out.load([schema(), record(id=1), record(id=key, extra=1), record(id=3)], status=1)
    assert done.stderr.startswith('stdin:3: error: the key "id"')
    assert cause in done.stderr
    assert out.rows("s") == [{"id": 1}]
    assert "extra" not in out.columns("s")


def test_another_key_than_the_table_s_is_an_error_naming_both(out):
    out.load([schema(), record(id=1, tenant="t")])
    done = out.load([schema(), record(id=2, tenant="t")], stages=managed(primary_key="tenant"), status=1)
    assert 'has the key ("tenant"), but its table has the key ("id")' in done.stderr
    assert "needs a key" in out.load([{"a": 1}], mode="upsert", status=2).stderr


def test_a_deletion_removes_its_row(out):
    gone = {"_sdc_deleted_at": "2024-01-02T03:04:05+00:00+00:00"}
    out.load([schema(), record(id=1), record(id=2), record(id=3)])
    out.load([schema(), record(id=1, **gone), record(id=2, **gone), record(id=2), record(id=4), record(id=4, **gone)])
    assert out.ids("s") == [2, 3]
    out.load([schema(), record(id=3, **gone)], deletions="keep")
    assert out.rows("s") == [{"id": 2}, {"id": 3} | gone]


def test_a_new_version_retires_the_rows_of_tenants_that_it_lacks_too(out):
    first = [versioned(1, id=n, tenant=tenant) for n, tenant in enumerate("aab")]
    out.load([schema(), *first, activate(1), schema("u"), record("u", id=9, tenant="b")], stages=[SPLIT])
    out.load([schema(), versioned(1, id=7, tenant="c")], stages=[{"split": {"stream": "other_{tenant}"}}])
    out.load([activate(2), schema(), versioned(2, id=1, tenant="a"), activate(2), activate(1)], stages=[SPLIT])
    assert {table: out.ids(table) for table in out.tables()} == {"a_s": [1], "b_s": [], "b_u": [9], "other_c": [7]}


def test_records_without_a_version_belong_to_the_one_that_follows(out):
    out.load([schema(), record(id=1), activate(1)])
    assert out.ids("s") == [1]
    out.load([schema(), record(id=2), activate(2)])
    assert out.ids("s") == [2]


def test_no_version_retires_rows_after_a_rejected_record(out):
    out.load([schema(), versioned(1, id=1, tenant="a"), activate(1)], stages=[SPLIT])
    done = out.load([schema(), versioned(2, id=None, tenant="b"), activate(2)], stages=[SPLIT], rejects=True)
    assert "withheld" in done.stderr
    assert out.ids("a_s") == [1]


def test_two_streams_never_share_a_table(out):
    done = out.load([schema("a-b"), record("a-b", id=1), schema("A_b"), record("A_b", id=2)], status=1)
    again = out.load([schema("A_b"), record("A_b", id=2)], status=1)
    for refusal in (done, again):
        assert re.search('stream "A_b" would go to the table ".*a_b", which is that of stream "a-b"', refusal.stderr)
    out.load([activate(5, "A_b")])
    assert out.ids("a_b") == [1]


def test_stream_names_are_text(out):
    names = [
        'x"; DROP SCHEMA public; --',
        "it's\\",
        "nul\0",
        "nul\1",
        "l" * 70 + "1",
        "l" * 70 + "2",
        "_distributary_files",
        "../up",
        "/etc/x",
        ".",
        "a%20b",
    ]
    out.load([message for at, name in enumerate(names) for message in (schema(name), record(name, id=at))])
    assert sorted(out.ids(table)[0] for table in out.tables()) == list(range(len(names)))


def test_five_thousand_tables(out):
    events = [
        {"id": n, "tenant": n % 5000, "timestamp": "2024-01-02T03:04:05Z", "messageId": str(n)} for n in range(10_000)
    ]
    done = out.load(events, stages=[SPLIT])
    assert len(out.tables()) == 5000
    assert out.ids("4999_events") == [4999, 9999]
    assert set(done.summary["streams"].values()) == {2}


def test_batch_files_are_loaded_once(out, tmp_path):
    (tmp_path / "part.jsonl").write_text('{"id": 2}\n')
    batch = {
        "type": "BATCH",
        "stream": "s",
        "encoding": {"format": "jsonl"},
        "manifest": [f"file://{tmp_path}/part.jsonl"],
    }
    (tmp_path / "in").write_text("\n".join(map(json.dumps, [schema(), record(id=1), batch, record(id=3)])))
    for _ in range(2):
        out.load(b"", "in", format="singer", mode="append")
        assert out.ids("s") == [1, 2, 3]


@pytest.mark.parametrize(
    ("later_stage", "left"),
    [
        ({"select": {"patterns": ["*.*", "!b_s.*"]}}, [1]),
        ({"map": {"stream_maps": {"b_s": {"__alias__": "other"}}}}, [1]),
        ({"select": {"patterns": ["*_s.*"]}}, []),
    ],
)
def test_a_version_reaches_an_absent_tenant_only_if_its_records_would(out, later_stage, left):
    out.load([schema(), versioned(1, id=1, tenant="b"), activate(1)], stages=[SPLIT])
    tenants = "ab" if left else "a"
    out.load(
        [schema(), *(versioned(2, id=2, tenant=name) for name in tenants), activate(2)], stages=[SPLIT, later_stage]
    )
    assert out.ids("b_s") == left


def test_each_state_is_printed_compactly_with_its_last_value(out):
    states = (
        rb'{"type":"STATE","value":0,"value": {"a": [1.50, "\u00e9\n", {}], "b": NaN}}'
        + b'\n{"type":"STATE","value":2}'
    )
    assert out.load(states, format="singer").stdout.decode() == '{"a":[1.50,"é\\n",{}],"b":null}\n2\n'


@pytest.mark.parametrize("is_damaged", [False, True])
def test_a_compressed_pipe_is_checked_before_any_of_it_is_stored(out, is_damaged):
    packed = gzip.compress(archive(3000), 0)
    packed = packed.replace(b'"t3"', b'"tX"', 1) if is_damaged else packed
    done = out.load(packed, "--chunk-size", 9000, format="singer", commit_interval_ms=0, status=int(is_damaged))
    assert (out.tables(), "corrupt" in done.stderr) == ([], True) if is_damaged else out.count("s") == 3000
