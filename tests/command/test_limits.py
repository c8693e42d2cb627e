"""Each limit in docs/guarantees.md: what is within it works, and what is past it is refused in 2 GB and 10 s."""

import gzip
import json
import resource
import sys
from pathlib import Path

import pytest
import zstandard
from destination import UNMAPPED, managed
from harness import PROGRAM, SPLIT, archive, command, execute, lines, mapper, parse, record, run, schema

MIB = 1 << 20
ENDLESS = "is longer than the limit of 512 MiB"
TOO_DEEP = "nested more than 1024 deep"
FORMATS = ["singer", "jsonl", "json"]
sys.setrecursionlimit(10_000)


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (2 * 10**9,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


def refusal(words, status=1, **options):
    error = execute(words, status=status, preexec_fn=cap, **options).stderr
    assert "help: " in error
    assert len(error) < 3000
    return error


@pytest.fixture(params=["singer_file", "jsonl_folder", "db", "lake"])
def every(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(autouse=True)
def remove_large_files(tmp_path):
    yield
    for path in tmp_path.rglob("*"):
        if path.is_file() and path.stat().st_size > 16 * MIB:
            path.unlink()


def head(form):
    """One good record, and the start of the next up to a member's value."""
    if form != "singer":
        return b'{"id":1}\n{"id":2,"v":'
    return lines(schema(), record(id=1)) + b'{"type":"RECORD","stream":"s","record":{"id":2,"v":'


def with_value(form, value):
    return b"".join([head(form), value, b"}}\n" if form == "singer" else b"}\n"])


def reading(form, **pipeline):
    return {"input": {"format": form} | ({} if form == "singer" else {"stream": "s"})} | pipeline


def write_endless(name, form, filler=b"x"):
    compress = {"gz": gzip.compress, "zst": zstandard.compress}.get(name.rpartition(".")[2])
    with open(name, "wb") as file:
        if compress:
            file.write(compress(head(form) + b'["') + compress(filler * MIB) * 5000)
        else:
            file.write(head(form) + b'"')
            file.truncate(5000 * MIB)


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("name", ["sparse", "in.gz", "in.zst", "piped.zst"])
def test_an_endless_line_in_every_input(form, name):
    write_endless(name, form)
    source, stdin = ("-", Path(name).read_bytes()) if name == "piped.zst" else (name, b"")
    error = refusal(command(reading(form), source, "--threads", 16), stdin=stdin)
    assert error.startswith(f"{'stdin' if stdin else name}:{3 if form == 'singer' else 2}: error: ")
    assert ENDLESS in error


def test_an_endless_line_into_every_output(every):
    write_endless("in.zst", "singer")
    assert ENDLESS in refusal(command({"output": every.output}, "in.zst"))


def test_an_endless_line_in_the_other_commands():
    write_endless("in.zst", "jsonl")
    batch = {"type": "BATCH", "stream": "s", "encoding": {"format": "jsonl"}, "manifest": ["in.zst"]}
    assert ENDLESS in refusal(command({"stages": ["flatten"]}), stdin=lines(schema(), batch))
    assert ENDLESS in refusal(command(reading("jsonl", errors={"reject_file": "bad"}), "in.zst"))
    assert ENDLESS in refusal(command(reading("jsonl"), "in.zst", verb="explain"))
    assert ENDLESS in refusal([PROGRAM, "discover", "--format", "jsonl", "in.zst"])
    write_endless("in.zst", "singer")
    assert ENDLESS in mapper({"stream_maps": {}}, "--input", "in.zst", status=1, preexec_fn=cap).stderr


def test_a_line_of_256_mib_into_every_output(every):
    Path("in").write_bytes(with_value("singer", b'"' + b"x" * 256 * MIB + b'"'))
    run({"stages": ["flatten"], "output": every.output}, "in")
    small, large = every.rows("s")
    assert (small, large["id"], large["v"].count("x")) == ({"id": 1}, 2, 256 * MIB)


@pytest.mark.parametrize(("item", "count"), [(b'"' + b"x" * MIB + b'"', 256), (b"0", 17_000_000)], ids=["long", "many"])
def test_an_array_too_large_for_jsonb_is_kept_unmapped(db, item, count):
    value = b"[" + (item + b",") * (count - 1) + item + b"]"
    db.load(with_value("jsonl", value))
    assert db.query(f"SELECT v, octet_length({UNMAPPED}::text) FROM events WHERE id = 2") == [(None, len(value) + 6)]


@pytest.mark.parametrize("form", ["jsonl", "json"])
def test_a_compressed_line_of_256_mib(jsonl_folder, form):
    data = with_value(form, b'"' + b"x" * 256 * MIB + b'"')
    run(reading(form, output=jsonl_folder.output), stdin=zstandard.compress(data, 1), preexec_fn=cap)
    assert Path("out/s.jsonl").stat().st_size == len(data)


def nested(levels, leaf=b"1"):
    return b'{"a":' * levels + leaf + b"}" * levels


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("levels", [500, 1021])
def test_deep_nesting_into_every_output(every, form, levels):
    value = b"[" + nested(levels) + b"]"
    run(reading(form, output=every.output), stdin=with_value(form, value))
    assert every.rows("s")[1] == {"id": 2, "v": json.loads(value)}


def test_a_schema_of_500_levels_into_every_output(every):
    declared = {"type": "integer"}
    for _ in range(499):
        declared = {"type": "object", "properties": {"a": declared}}
    message = schema()
    message["schema"]["properties"]["v"] = declared
    stages = [{"select": {"patterns": ["s.*"]}}, {"map": {"stream_maps": {"s": {"v": "v"}}}}, "flatten"]
    data = lines(message, record(id=1, v=json.loads(nested(499, b"7"))))
    run({"stages": stages, "output": every.output}, stdin=data, preexec_fn=cap)
    assert list(every.rows("s")[0].values()) == [1, 7]


def test_the_schema_inferred_for_deep_records_can_be_read_again():
    once = run(reading("jsonl"), stdin=with_value("jsonl", nested(1021))).stdout
    assert run({}, stdin=once).stdout == once


@pytest.mark.parametrize("form", FORMATS)
def test_nesting_past_the_limit(every, form):
    for value in [nested(1024), b"[" * 10**7 + b"]" * 10**7]:
        assert TOO_DEEP in refusal(command(reading(form, output=every.output)), stdin=with_value(form, value))


def test_the_default_limit_on_derived_streams():
    data = archive(100_001, tenants=100_001)
    error = refusal(command({"stages": [SPLIT]}), stdin=data)
    assert error.startswith("stdin:100002: error: ")
    assert "max_streams" in error
    config = {"stream_maps": {"s": {"__split__": SPLIT["split"]["stream"]}}}
    assert mapper(config, stdin=data, status=1, preexec_fn=cap).stderr == error


def test_too_many_derived_streams_for_every_output(every):
    pipeline = {"stages": [{"split": SPLIT["split"] | {"max_streams": 5}}], "output": every.output}
    assert "max_streams" in refusal(command(pipeline), stdin=archive(50_000, tenants=50_000))


def test_columns_past_the_limit_are_kept_unmapped(out):
    values = {f"c{number}": str(number) for number in range(10_000)}
    data = lines(schema(**dict.fromkeys(values, "string")), record(id=1, **values))
    run({"output": out.output}, stdin=data, preexec_fn=cap)
    (row,) = out.rows("s")
    assert len(out.columns("s")) == 1500
    assert row.pop(UNMAPPED) | row == {"id": 1} | values


def test_max_columns_is_held_to_what_postgres_allows(db):
    db.load([{f"c{number}": True for number in range(2000)}], stages=managed(max_columns=30_000))
    assert len(db.columns()) == 1597


@pytest.mark.parametrize(
    ("expression", "status", "cause"),
    [
        ("'" + "x" * MIB + "'", 2, "limit"),
        ("(" * 201 + "1" + ")" * 201, 2, "200"),
        ("id" + " + id" * 100_000, 2, "1000"),
        ("-" * 500_000 + "id", 2, "1000"),
        ("id if id else " * 50_000 + "id", 2, "1000"),
        ("tenant" + ".lower()" * 100_000, 2, "1000"),
        ("[1 " + "for a in tenant " * 50_000 + "]", 2, "1000"),
        ("tenant * 10**10", 1, "1024 MiB"),
        ("[tenant * 10**6 for a in tenant * 10**6]", 1, "1024 MiB"),
        ("[(id + 7) ** 20000] * 10**6", 1, "512 MiB"),
        ("str([tenant * 10**5] * 10**6)", 1, "512 MiB"),
        ("[1 for all in [[id] * 10**5] for a in all for b in all if b]", 1, "100000000 steps"),
        ("(id + 7) ** 10**9", 1, "20000 digits"),
    ],
    ids=range(13),
)
def test_expressions_past_a_limit(expression, status, cause):
    pipeline = {"stages": [{"map": {"stream_maps": {"s": {"x": expression}}}}]}
    assert cause in refusal(command(pipeline), status, stdin=archive(1))


def test_expressions_within_the_limits():
    maps = {"long": f"len('{'x' * (MIB - 7)}')", "deep": "(" * 200 + "id" + ")" * 200, "chain": "1" + " + id" * 998}
    output = mapper({"stream_maps": {"s": maps}}, stdin=lines(schema(), record(id=1)), preexec_fn=cap).stdout
    assert parse(output)[1]["record"] == {"id": 1, "long": MIB - 7, "deep": 1, "chain": 999}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(30)), "200000 values"),
        ("a: &a " + "x" * MIB + "\nb: [" + "*a," * 10_000 + "]", "64 MiB of text"),
        ("a: &a {<<: *a}", "200 levels"),
        ("a: " + "[" * 100_000, "200 levels"),
        ("a: [" + "1," * 8_000_000 + "]", "limit of 800000"),
        ("a: [" + "1," * 799_000 + "]", "200000 values"),
        ("#" * (16 * MIB + 1), "16 MiB"),
    ],
    ids=range(7),
)
def test_pipeline_files_past_a_limit(text, cause):
    Path("pipeline.yaml").write_text(text)
    assert cause in refusal([PROGRAM, "validate", "pipeline.yaml"], status=2)


def test_a_folder_s_schema_fits_more_undeclared_names_than_it_remembers(jsonl_folder):
    ids = [record(id=number, **{f"k{number}": "text"}) for number in range(2000)]
    run({"output": jsonl_folder.output}, stdin=lines(schema(), *ids, schema(k1999="integer")))
    fitted = json.loads(Path("out/s.schema.json").read_text())
    assert fitted["properties"] == schema()["schema"]["properties"] | {"k1999": {}}
