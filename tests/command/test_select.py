"""discover, and the select stage that takes its catalog back."""

import gzip
import json
import random
from pathlib import Path

import pytest
from harness import CORPUS, PROGRAM, execute, lines, of_type, parse, record, run, schema, with_schemas
from jsonschema import Draft7Validator as Validator

ARCHIVES = sorted(path.name for path in CORPUS.glob("singer/*.singer")) or ["absent"]
BY_CATALOG = {"stages": [{"select": {"catalog": "catalog.json"}}]}
SHOP = lines(
    schema("public_users"),
    record("public_users", id=1),
    schema("public_orders", credit_card_number="string"),
    record("public_orders", id=7, tenant="a", credit_card_number="4111111111111111"),
    record("public_orders", id=8),
)


def discover(*arguments, **options):
    return execute([PROGRAM, "discover", *map(str, arguments)], **options)


def entries_of(archive):
    return json.loads(discover(stdin=archive).stdout)["streams"]


def select(entries, archive, *arguments):
    Path("catalog.json").write_text(json.dumps({"streams": entries}))
    return run(BY_CATALOG, *arguments, stdin=archive).stdout


def declaring(body, **more):
    return {"type": "SCHEMA", "stream": "s", "schema": body} | more


def node(path, inclusion="available", **more):
    breadcrumb = [step for name in path for step in ("properties", name)]
    return {"breadcrumb": breadcrumb, "metadata": {"inclusion": inclusion, "selected": True} | more}


def test_a_catalog_describes_each_stream():
    inner = {"properties": {"id": {}}}
    body = {"properties": {"id": {"type": "integer"}, "at": {}, "o": inner, "list": {"items": inner}}}
    archive = lines(declaring(body, key_properties=["id"], bookmark_properties=["at"]), record(id=1), record(id=2))
    about_stream = {"table-key-properties": ["id"], "valid-replication-keys": ["at"], "row-count": 2}
    assert entries_of(archive) == [
        {
            "tap_stream_id": "s",
            "stream": "s",
            "source": "s",
            "row_count": 2,
            "key_properties": ["id"],
            "schema": body,
            "metadata": [
                node([], **about_stream),
                node(["id"], "automatic"),
                node(["at"], "automatic"),
                node(["o"]),
                node(["o", "id"]),
                node(["list"]),
            ],
        }
    ]


def test_streams_are_listed_in_order_of_appearance_on_any_schedule():
    archive = lines(schema("z"), schema("a"), *(record("za"[n % 3 == 0], id=n) for n in range(300)), schema("m"))
    Path("archive.gz").write_bytes(gzip.compress(archive))
    text = discover("--format", "singer", "--threads", 1, "archive.gz").stdout
    counts = [(entry["stream"], entry["row_count"]) for entry in json.loads(text)["streams"]]
    assert counts == [("z", 200), ("a", 100), ("m", 0)]
    assert discover("--threads", 4, "--chunk-size", 100, stdin=archive).stdout == text
    assert b'\n    "stream": "z",\n' in text


def test_the_schema_fits_every_version():
    archive = lines(schema(v="integer"), record(id=1, v=1), schema(v="string", late="string"), record(id=2, v="x"))
    [entry] = entries_of(archive)
    assert entry["schema"]["properties"]["v"] == {"type": ["integer", "string"]}
    assert entry["partly_declared"] == [["late"]]


def test_batches_are_counted_where_they_can_be_read():
    Path("rows.gz").write_bytes(gzip.compress(b'{"id":1}\n{"id":2}\n'))
    batch = {"type": "BATCH", "stream": "s", "encoding": {"format": "jsonl"}, "manifest": ["rows.gz"]}
    readable = lines(schema(), batch, record(id=3))
    assert discover(stdin=readable).stderr == ""
    done = discover(stdin=readable + lines(batch | {"encoding": {"format": "parquet"}}, batch | {"manifest": ["gone"]}))
    assert json.loads(done.stdout)["streams"][0]["row_count"] == 3
    assert done.stderr.count('the row_count of stream "s" leaves out a BATCH') == 1


def test_discover_infers_the_schema_of_bare_records():
    done = discover("--format", "jsonl", stdin=b'{"n": 1}\n{"n": 1.5, "o": {"ok": true}}')
    [entry] = json.loads(done.stdout)["streams"]
    assert (entry["stream"], entry["row_count"]) == ("events", 2)
    assert entry["schema"]["properties"]["n"]["type"] == ["number", "null"]
    assert entry["schema"]["properties"]["o"]["properties"] == {"ok": {"type": ["boolean", "null"]}}


def test_discover_prints_nothing_when_it_fails():
    unknown_format = discover("--format", "csv", status=2)
    assert "csv not in {singer,jsonl,json}" in unknown_format.stderr
    damaged = discover(stdin=SHOP + b"oops\n", status=1)
    assert ":6: error: " in damaged.stderr
    assert unknown_format.stdout == damaged.stdout == b""


def test_an_edited_catalog_gives_one_renamed_stream_without_the_card():
    _, orders = entries_of(SHOP)
    del orders["schema"]["properties"]["credit_card_number"]
    orders["stream"] = "orders"
    expected = [schema("orders"), record("orders", id=7, tenant="a"), record("orders", id=8)]
    assert parse(select([orders], SHOP)) == expected


def test_deleting_the_metadata_of_all_but_the_key_deselects_them():
    _, orders = entries_of(SHOP)
    del orders["metadata"][2:]
    assert [message["record"] for message in of_type(parse(select([orders], SHOP)), "RECORD")] == [{"id": 7}, {"id": 8}]


def test_a_catalog_saved_on_windows_is_read():
    Path("catalog.json").write_bytes(b"\xef\xbb\xbf" + discover(stdin=SHOP).stdout.replace(b"\n", b"\r\n"))
    assert parse(run(BY_CATALOG, stdin=SHOP).stdout) == parse(SHOP)


def test_no_output_replaces_the_catalog():
    text = discover(stdin=SHOP).stdout
    Path("catalog.json").write_bytes(text)
    for flag in ("-o", "--summary"):
        assert "catalog.json is both" in run(BY_CATALOG, flag, "catalog.json", stdin=SHOP, status=2).stderr
        assert Path("catalog.json").read_bytes() == text


def test_an_exclusion_that_yaml_takes_for_a_tag_is_refused():
    Path("pipeline.yaml").write_text("stages:\n  - select:\n      patterns:\n        - s\n        - !s.card\n")
    assert "pipeline.yaml:5:" in execute([PROGRAM, "validate", "pipeline.yaml"], status=2).stderr


@pytest.mark.parametrize(
    "messages",
    [
        [{"type": "ACTIVATE_VERSION", "stream": "only_activated", "version": 1}, schema()],
        [declaring({"allOf": [{"properties": {name: {}}}]}) for name in "ab"] + [record(a=1, b=2)],
        [declaring({"properties": {"next": {"$ref": "#"}, "v": {}}}), record(next={"next": {"v": 1}})],
        [declaring({"properties": {"a.b": {}, "": {"properties": {"": {}}}}}), record(**{"a.b": 1, "": {"": 2}})],
    ],
    ids=["no schema", "unions at the root", "recursion", "odd names"],
)
def test_an_unedited_catalog_changes_nothing(messages):
    archive = lines(*messages)
    assert select(entries_of(archive), archive) == run({}, stdin=archive).stdout


@pytest.mark.parametrize("name", ARCHIVES)
def test_an_unedited_catalog_changes_nothing_in_real_archives(corpus, name):
    path = corpus / "singer" / name
    catalog = discover(path).stdout
    assert b'"type": "SCHEMA"' not in catalog
    Path("catalog.json").write_bytes(catalog)
    done = run(BY_CATALOG, path)
    assert (done.stdout, done.stderr) == (run({}, path).stdout, "")
    counted = sum(entry["row_count"] for entry in json.loads(catalog)["streams"])
    assert counted == len(of_type(parse(done.stdout), "RECORD"))


def random_object(rng, depth=0):
    properties = {}
    for name in rng.sample("abcdef", rng.randint(1, 4)):
        inner = random_object(rng, depth + 1) if depth < 3 and rng.random() < 0.4 else {"type": "string"}
        properties[name] = {"type": "array", "items": inner} if rng.random() < 0.25 else inner
    required = rng.sample(list(properties), rng.randint(0, len(properties)))
    return {"type": "object", "properties": properties, "required": required}


def random_value(rng, body):
    if body["type"] == "string":
        return str(rng.random())
    if body["type"] == "array":
        return [random_value(rng, body["items"]) for _ in range(rng.randint(0, 2))]
    names = [name for name in body["properties"] if name in body["required"] or rng.random() < 0.7]
    rng.shuffle(names)
    undeclared = {"extra": {"a": 1}} if rng.random() < 0.2 else {}
    return undeclared | {name: random_value(rng, body["properties"][name]) for name in names}


def properties_of(body, path=()):
    """Each declared path, with the `properties` that hold it."""
    properties = body.get("items", body).get("properties", {})
    for name, inner in properties.items():
        yield (*path, name), properties
        yield from properties_of(inner, (*path, name))


def without(value, dropped, path=()):
    if isinstance(value, list):
        return [without(item, dropped, path) for item in value]
    if not isinstance(value, dict):
        return value
    return {name: without(item, dropped, (*path, name)) for name, item in value.items() if (*path, name) not in dropped}


def deselect(rng, entry, path, properties):
    """In one of the ways that a user might."""
    breadcrumb = node(path)["breadcrumb"]
    item = next((item for item in entry["metadata"] if item["breadcrumb"] == breadcrumb), None)
    way = rng.choice(["schema", "metadata", "both", "flag"]) if item else "schema"
    if way in ("schema", "both"):
        del properties[path[-1]]
    if way in ("metadata", "both"):
        entry["metadata"].remove(item)
    if way == "flag":
        item["metadata"]["selected"] = False


@pytest.mark.parametrize("seed", range(60))
def test_random_deselections_remove_just_what_they_name(seed):
    rng = random.Random(seed)
    body = random_object(rng)
    body["properties"]["kept"] = {"type": "string"}
    values = [random_value(rng, body) for _ in range(20)]
    archive = lines(declaring(body), *(record(**value) for value in values))
    [entry] = entries_of(archive)
    chosen = [found for found in properties_of(entry["schema"]) if found[0] != ("kept",) and rng.random() < 0.3]
    for path, properties in chosen:
        deselect(rng, entry, path, properties)
    dropped = {path for path, _ in chosen}

    output = select([entry], archive, "--threads", 3, "--chunk-size", 200)
    messages = parse(output)
    for (message, pruned), value in zip(with_schemas(messages), values, strict=True):
        assert json.dumps(message["record"]) == json.dumps(without(value, dropped))
        Validator(pruned).validate(message["record"])
    kept = [path for path, _ in properties_of(body) if not any(path[: len(gone)] == gone for gone in dropped)]
    assert [path for path, _ in properties_of(messages[0]["schema"])] == kept

    patterns = ["s", *("!s." + ".".join(path) for path in sorted(dropped))]
    assert run({"stages": [{"select": {"patterns": patterns}}]}, stdin=archive).stdout == output
