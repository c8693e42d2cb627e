"""Archives, event files and settings, in the forms that people save them in."""

import gzip
import json
import os
import unicodedata
from pathlib import Path

import pytest
from harness import PROGRAM, execute, lines, parse, record, run, schema

TIMES = ["2024-03-14T10:20:30Z", "2024-03-14 11:20:30+01:00", "2024-03-14T15:50:30+0530", "2024-03-14 10:20:30 +0000"]
EVENTS = [
    {"id": n, "société": "müller", "at": at, "numéro": "SECRET", "note": "a/b \ud83d"} for n, at in enumerate(TIMES)
]
HEAD = {"type": "SCHEMA", "stream": "été", "key_properties": ["id"]}
HEAD["schema"] = {"properties": {name: {"type": "integer" if name == "id" else "string"} for name in EVENTS[0]}}
MESSAGES = [HEAD, *(record("été", **event) for event in EVENTS)]
PIPELINE = """# Ünïcode
stages:
  - select: {patterns: ["été.*", "!été.numéro"]}
  - split: {stream: "{société}", drop: true}
  - add_time: {to_column: {name: at2, type: long}, from_column: {name: at}}
output:
  type: singer
"""
MAPS = {"stream_maps": {"été": {"numéro": None, "double": "id * 2"}}}
SPLIT_RECORDS = [("müller", {"id": n, "at": at, "note": "a/b \ud83d", "at2": 1710411630}) for n, at in enumerate(TIMES)]


def dump(value, **options):
    return json.dumps(value, **{"ensure_ascii": False} | options).replace("\ud83d", "\\ud83d")


def reverse(value):
    if isinstance(value, dict):
        return {name: reverse(value[name]) for name in reversed(value)}
    return [reverse(item) for item in value] if isinstance(value, list) else value


def mixed_ends(text):
    return "".join(line + ["\r\n", "\n", "\r"][n % 3] for n, line in enumerate(text.splitlines()))


SAVED = {
    "clean": lambda text: text,
    "byte-order mark": lambda text: "\ufeff" + text,
    "cr": lambda text: text.replace("\n", "\r"),
    "mixed line ends": mixed_ends,
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
}
WRITTEN = {
    "reversed keys": lambda value, **options: dump(reverse(value), **options),
    "escapes": lambda value, **options: dump(value, ensure_ascii=True, **options).replace("/", "\\/"),
}


def text_of(values, form, **options):
    text = "".join(WRITTEN.get(form, dump)(value, **options) + "\n" for value in values)
    return SAVED.get(form, str)(text).encode()


def records(output):
    """With their accents composed."""
    assert b"SECRET" not in output
    composed = json.loads(unicodedata.normalize("NFC", dump(parse(output))))
    assert "numéro" not in dump(composed)
    return [(message["stream"], message["record"]) for message in composed if message["type"] == "RECORD"]


def replay(*arguments, pipeline=PIPELINE, **options):
    Path("my pipeline.YAML").write_bytes(pipeline.encode())
    return execute([PROGRAM, "run", "my pipeline.YAML", *arguments], **options).stdout


@pytest.mark.parametrize("form", [*SAVED, *WRITTEN])
def test_archives(form):
    assert records(replay(stdin=text_of(MESSAGES, form))) == SPLIT_RECORDS


@pytest.mark.parametrize("form", SAVED)
def test_pipeline_files(form):
    assert records(replay(pipeline=SAVED[form](PIPELINE), stdin=lines(*MESSAGES))) == SPLIT_RECORDS


@pytest.mark.parametrize("form", [*SAVED, *WRITTEN])
@pytest.mark.parametrize("varied", ["settings", "archive"])
def test_mapper_configs_and_catalogs(form, varied):
    archive = text_of(MESSAGES, form if varied == "archive" else "clean")
    catalog = json.loads(execute([PROGRAM, "discover"], lines(*MESSAGES)).stdout)
    del catalog["streams"][0]["schema"]["properties"]["numéro"]
    for name, settings in [("config.json", MAPS), ("catalog.json", catalog)]:
        Path(name).write_bytes(text_of([settings], form if varied == "settings" else "clean", indent=2))
    kept = [{name: value for name, value in event.items() if name != "numéro"} for event in EVENTS]
    mapped = execute([PROGRAM, "--config", "config.json"], archive).stdout
    assert records(mapped) == [("été", event | {"double": event["id"] * 2}) for event in kept]
    selected = run({"stages": [{"select": {"catalog": "catalog.json"}}]}, stdin=archive).stdout
    assert records(selected) == [("été", event) for event in kept]


@pytest.mark.parametrize("form", [*SAVED, *WRITTEN])
def test_event_files(out, form):
    stages = [{"select": {"patterns": ["*.*", "!*.numéro", "!*.note"]}}]
    out.load(text_of(EVENTS, form), stages=stages)
    assert [(row["id"], row["société"], len(row)) for row in out.rows(order="id")] == [
        (n, SAVED[form]("müller") if form == "decomposed" else "müller", 3) for n in range(4)
    ]


def test_paths_the_locale_and_the_time_zone_change_nothing():
    Path("mes données").mkdir()
    Path("mes données/PART 1.SINGER.GZ").write_bytes(gzip.compress(text_of(MESSAGES[:2], "clean").rstrip()))
    joined = text_of(MESSAGES[2:3], "clean").rstrip() + text_of([HEAD, *MESSAGES[3:]], "byte-order mark")
    Path("mes données/PART 2.JSONL").write_bytes(joined)
    replay("mes données/PART *", "-o", "é 1.GZ", env=os.environ | {"LC_ALL": "C", "TZ": "Asia/Kathmandu"})
    assert records(gzip.decompress(Path("é 1.GZ").read_bytes())) == SPLIT_RECORDS


def test_a_bad_line_among_lone_carriage_returns_is_rejected_alone():
    pipeline = {"input": {"format": "jsonl"}, "errors": {"reject_file": "bad"}}
    done = run(pipeline, stdin=b'{"id":1}\r{"id":\r{"id":3}\rINFO\r{"id":4}\r')
    assert [row["id"] for _, row in records(done.stdout)] == [1, 3, 4]
    assert [entry["text"] for entry in parse(Path("bad").read_bytes())] == ['{"id":', "INFO"]


@pytest.mark.parametrize("rejects", [None, "bad"])
@pytest.mark.parametrize("format", ["singer", "jsonl"])
@pytest.mark.parametrize(
    ("data", "cause", "remedy"),
    [
        (lines(*MESSAGES).decode().encode("utf-16"), "UTF-16", "iconv"),
        (dump({"a": [{}]}, indent=2).encode(), "pretty-printed", "jq -c ."),
        (b"[\n" + b",\n".join(lines(*MESSAGES).splitlines()) + b"\n]", "a JSON array", "jq -c '.[]'"),
    ],
    ids=["utf-16", "pretty", "array"],
)
def test_a_file_of_another_format_ends_the_run(data, cause, remedy, format, rejects):
    done = run({"input": {"format": format}, "errors": {"reject_file": rejects}}, stdin=data, status=1)
    assert (done.stdout, done.stderr.startswith("stdin:1: error: ")) == (b"", True)
    assert cause in done.stderr
    assert remedy in done.stderr


@pytest.mark.parametrize(
    ("event", "output"),
    [
        ({"id": 1}, "singer"),
        ({"type": "track", "event": "Paid", "messageId": "m"}, "singer"),
        ({"type": "click", "id": 1}, "jsonl"),
        ({"type": "click", "id": 1}, "delta"),
    ],
)
def test_bare_events_given_as_singer(event, output):
    errors = run({"output": {"type": output, "path": "out"}}, stdin=lines(event), status=1).stderr
    assert "set input.format to jsonl" in errors.split("error: ")[1]


@pytest.mark.parametrize("line", [b'INFO METRIC: {"type": "counter"}', b"[10:20] Started", b'{"level": "info"}'])
def test_a_tap_s_log_line(line):
    errors = run({}, stdin=lines(schema()) + line + b"\n", status=1).stderr
    assert errors.startswith("stdin:2: error: ")
    assert "have the tap log to stderr" in errors
