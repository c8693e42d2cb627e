"""Names and values from the input are never paths, SQL or URLs, and a removed column is in no output."""

import json
import os
from pathlib import Path

import pytest
from destination import activate, managed
from harness import SPLIT, lines, parse, record, run, schema

TEXTS = ["../x", "../../x", "..", "/nowhere/x", "a\\", "it's", 'a"b', "nul\0", "a?b=c#d", "%2e%2e%2fx", "a\r\nb: c"]
TEXTS += ["'; DROP TABLE canary; --", '"; DROP TABLE canary; --', "$1 {} %s", "_delta_log", "\ud800"]


def hostile_archive():
    messages = []
    for n, text in enumerate(TEXTS):
        keyed = schema(text, **{text: "string"}) | {"key_properties": [text]}
        values = {"id": n, text: "key", "v": text, "__sql_type_v": f"text{text}"}
        messages += [keyed, record(text, **values), record(text, **values), activate(1, text)]
    return [*messages, schema(), *(record(id=100 + n, tenant=text) for n, text in enumerate(TEXTS)), activate(1)]


@pytest.mark.parametrize("output", ["singer_file", "jsonl_folder", "db", "lake", "s3_lake"])
def test_names_values_keys_and_hints(request, output, tmp_path):
    out = request.getfixturevalue(output)
    if output == "db":
        out.query("CREATE SCHEMA other; CREATE TABLE other.canary ()")
        out.query(f"ALTER DATABASE {out.name} SET search_path = public, other")
    keys_before = set(out.server.keys("")) if output == "s3_lake" else None
    for _ in range(2):
        out.load(hostile_archive(), stages=[{"split": SPLIT["split"] | {"streams": ["s"], "registry": "none"}}])
    tables = out.tables()
    assert len(tables) == 2 * len(TEXTS)
    assert {path.name for path in tmp_path.iterdir()} <= {"pipeline.json", "summary.json", "out", "out.singer", "lake"}
    assert not (tmp_path.parent / "x").exists()
    if output == "db":
        assert out.query("SELECT count(*) FROM other.canary") == [(0,)]
    if output == "s3_lake":
        assert {key.split("/")[0] for key in set(out.server.keys("")) - keys_before} == {out.prefix}
    else:
        ids = {row["id"] for table in tables for row in out.rows(table, "id")}
        assert ids == {n + first for n in range(len(TEXTS)) for first in (0, 100)}


REMOVALS = {
    "select": {"select": {"patterns": ["*.*", "!s.card"]}},
    "map": {"map": {"stream_maps": {"s": {"card": None}}}},
    "map of the rest": {"map": {"stream_maps": {"s": {"n": "n", "__else__": None}}}},
}


@pytest.mark.parametrize("removal", REMOVALS)
@pytest.mark.parametrize("output", ["singer_file", "jsonl_folder", "db", "lake"])
def test_a_removed_column_is_only_in_the_reject_file(request, output, removal):
    out = request.getfixturevalue(output)
    good = lines(schema(card="string", n="integer"), record(id=1, card="SECRET", n="misfit"))
    bad = lines(record(id=2, card="SECRET", n=1)).replace(b'"n"', b"n")
    done = out.load(good + bad, format="singer", rejects=True, stages=[REMOVALS[removal], *managed(max_columns=2)])
    [row] = out.rows("s")
    assert row["id"] == 1
    assert "misfit" in json.dumps(row)
    assert "card" not in json.dumps(row)
    holders = [path for path in Path().rglob("*") if path.is_file() and b"SECRET" in path.read_bytes()]
    assert holders == [Path("bad.jsonl")]
    assert "SECRET" not in done.stderr + done.stdout.decode() + json.dumps(row)


@pytest.mark.parametrize("removal", REMOVALS)
@pytest.mark.parametrize(
    "reader",
    [
        {"add_time": {"to_column": {"name": "time"}, "from_column": {"name": "card"}}},
        *({"map": {"stream_maps": {"s": {"n": text}}}} for text in ["int(card)", "{}[card]", "json.loads(card)"]),
    ],
)
def test_an_earlier_stage_does_not_quote_a_removed_column(reader, removal):
    data = lines(schema(card="string", n="integer"), record(id=1, card="SECRET"))
    done = run({"stages": [reader, REMOVALS[removal]]}, "--summary", "summary.json", stdin=data, status=1)
    assert done.stderr.startswith("stdin:2: error: ")
    assert "SECRET" not in done.stderr + Path("summary.json").read_text()


def test_a_reject_file_behind_a_link_is_private_too():
    Path("shared").touch()
    os.chmod("shared", 0o644)
    Path("bad").symlink_to("shared")
    run({"errors": {"reject_file": "bad"}}, stdin=b"INFO\n")
    assert (len(parse(Path("shared").read_bytes())), Path("shared").stat().st_mode & 0o777) == (1, 0o600)
