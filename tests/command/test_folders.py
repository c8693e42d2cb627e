"""Which files a folder or glob stands for, and in which order. Each test runs on disk and in S3."""

import gzip
import json
import random
import uuid
from pathlib import Path

import pytest
from fake_server import Reply
from harness import lines, parse, record, run, schema

UUID = "2dd664f9-d2c4-4ffe-878f-c6c70c1fb0cb"


class Folder:
    """Unless its text is given, a file holds a STATE with its own name."""

    root, environment = "in", None

    def put(self, name, data):
        Path("in", name).parent.mkdir(parents=True, exist_ok=True)
        Path("in", name).write_bytes(data)

    def fill(self, names, texts=None):
        for name in names:
            data = lines({"type": "STATE", "value": name})
            self.put(name, gzip.compress(data) if name.endswith(".gz") else data)
        for name, text in (texts or {}).items():
            self.put(name, text.encode())

    def run(self, *patterns, status=0):
        inputs = [self.root + pattern for pattern in patterns or [""]]
        return run({}, "--summary", "summary.json", *inputs, env=self.environment, status=status)

    def read(self, *patterns):
        return [message["value"] for message in parse(self.run(*patterns).stdout)]

    def left_out(self):
        return [path.removeprefix(self.root + "/") for path in json.loads(Path("summary.json").read_text())["left_out"]]


class Prefix(Folder):
    def __init__(self, server):
        self.server, self.key, self.environment = server, uuid.uuid4().hex, server.environment
        self.root = f"s3://{server.bucket}/{self.key}"

    def put(self, name, data):
        self.server.put(f"{self.key}/{name}", data)


@pytest.fixture(params=["disk", "s3"])
def folder(request):
    return Folder() if request.param == "disk" else Prefix(request.getfixturevalue("s3"))


SIDE_FILES = [
    *["_SUCCESS", "_started_7", "day=1/_SUCCESS", "day=1_$folder$", "a.json.crc", "a.json.MD5", "a.json.sha256"],
    *["_started", "manifest-files.json", "manifest-files.checksum", "manifest-summary.json", "manifest-summary.md5"],
    *["a.schema.json", "b.json.tmp", "b.json.part", "b.json.partial", "b.json._COPYING_", ".a.json.crc"],
]
SIDE_FOLDERS = [
    "_temporary/",
    "day=1/_temporary/",
    "__magic_job-1/",
    "_spark_metadata/",
    "_delta_log/",
    "_distributary/",
]
DATA = ["_a/x.json", "_events.json", "_success.json", "a.json", "day=1/a.json", "manifest.json", "x.tmp/schema.json"]


@pytest.fixture
def littered(folder):
    folder.fill([*DATA, *SIDE_FILES, *(name + "0/a.json" for name in SIDE_FOLDERS), ".hidden"])
    return folder


def test_side_files_are_left_out_and_listed(littered):
    for pattern in ["", "/", "/**"]:
        assert littered.read(pattern) == DATA
        assert littered.left_out() == sorted(SIDE_FILES + SIDE_FOLDERS)
    for pattern in ["/*", "/**/*", "/**/*.json", "/**/*.json*"]:
        assert littered.read(pattern) == DATA
        assert {"_temporary/", "a.schema.json", "manifest-files.json"} <= set(littered.left_out())
    assert littered.read("/_*") == DATA[:3]
    assert littered.read("/*/a.json") == ["day=1/a.json"]


def test_side_files_are_read_when_asked_for(littered):
    for pattern, expected in {
        "/_SUCCESS": ["_SUCCESS"],
        "/_temporary": ["_temporary/0/a.json"],
        "/_temp*/*": ["_temporary/0/a.json"],
        "/*/_SUCCESS": ["day=1/_SUCCESS"],
        "/**/_temporary/**": ["_temporary/0/a.json", "day=1/_temporary/0/a.json"],
        "/b*.tmp": ["b.json.tmp"],
        "/*.part*": ["b.json.part", "b.json.partial"],
        "/*.schema.json": ["a.schema.json"],
        "/manifest-*.json": ["manifest-files.json", "manifest-summary.json"],
        "/.*.crc": [".a.json.crc"],
    }.items():
        assert littered.read(pattern) == expected
        assert not [path for path in littered.left_out() if expected[0].startswith(path)]
    assert littered.read("", "/b.json.tmp") == [*DATA, "b.json.tmp"]
    assert "b.json.tmp" not in littered.left_out()
    for pattern in ["/b*", "/*log*"]:
        assert "no input files" in littered.run(pattern, status=1).stderr


def test_a_finished_job_may_have_no_rows_but_a_running_one_is_no_input(folder):
    folder.fill(["done/_SUCCESS", "running/_SUCCESS", "running/_temporary/0/a", "copying/a._COPYING_"])
    assert folder.read("/done") == []
    assert folder.left_out() == ["done/_SUCCESS"]
    assert "running/_temporary/" in folder.run("/running", status=1).stderr
    assert "copying/a._COPYING_" in folder.run("/copying/*", status=1).stderr


def test_an_empty_job_loads_no_rows(out):
    Folder().fill([], {"_SUCCESS": ""})
    assert out.load(b"", "in").counts == {}


def of_job(job, task=0, attempt=1):
    return f"part-{task:05}-tid-{job}-{UUID}-{attempt}-1-c000.json"


def commit(added, removed=()):
    return json.dumps({"added": added, "removed": list(removed)})


def test_only_what_databricks_committed_and_kept_is_read(folder):
    cleaned_up, current = of_job(10), [of_job(30), of_job(30, 1)]
    overwritten, repeated_task, running, cancelled = of_job(20), of_job(30, 1, 2), of_job(40), of_job(50)
    disowned = [overwritten, repeated_task, running, cancelled, "part-by-another.json"]
    markers = {f"_started_{job}": "" for job in (20, 30, 40, 50)} | {
        "_committed_20": commit([overwritten]),
        "_committed_30": commit(current, [overwritten, "part-by-another.json"]),
        "_committed_50": "",
        "_committed_vacuum60": commit([], ["_committed_10", "_committed_vacuum60"]),
    }
    folder.fill([cleaned_up, *current, *disowned, f"other/{running}"], markers)
    assert folder.read() == [f"other/{running}", cleaned_up, *current]
    assert folder.left_out() == sorted([*disowned, *markers])
    for pattern in ["/part-*", "/*.json"]:
        assert folder.read(pattern) == [cleaned_up, *current]
        assert folder.left_out() == sorted(disowned)
    assert folder.read("/" + repeated_task, "/*-tid-40-*", "/*-tid-30-*") == [repeated_task, running, *current]


def test_a_damaged_commit_marker_is_an_error(folder):
    folder.fill([of_job(7)], {"_committed_7": '{"added":["part-'})
    assert f"{folder.root}/_committed_7: error: this commit marker" in folder.run(status=1).stderr


def test_only_what_a_spark_stream_committed_is_read(folder):
    names = [f"day=1/hour=2/part-00000-{UUID[:-1]}{batch}.c000.json" for batch in range(4)]

    def batch(*listed):
        return "\n".join(["v1", *(json.dumps({"path": f"file:///moved/{name}", "action": "add"}) for name in listed)])

    log = {"8": batch(names[0]), "9.compact": batch(*names[:2]), "10": batch(names[2]), "11": batch(), ".12.tmp": "v"}
    folder.fill([*names, "notes.json"], {f"_spark_metadata/{name}": text for name, text in log.items()})
    assert folder.read() == [*names[:3], "notes.json"]
    assert folder.left_out() == ["_spark_metadata/", names[3]]
    assert folder.read("/day=1") == folder.read("/day=*/*/part-*") == names[:3]
    folder.fill(["_SUCCESS"])  # A batch job has written here too.
    assert folder.read("/day=1") == names


def test_keys_that_may_list_only_the_glob_are_enough(s3, s3_relay):
    folder = Prefix(s3)
    folder.environment = s3_relay.environment
    folder.fill(["part-1", "part-2"])
    denied = Reply(403, b"<Error><Code>AccessDenied</Code></Error>")
    s3_relay.intercept = lambda request: None if request.query.get("prefix", "part-").endswith("part-") else denied
    assert folder.read("/part-*") == ["part-1", "part-2"]


def test_our_own_jsonl_output_reads_back():
    run({"output": {"type": "jsonl", "path": "out"}}, stdin=lines(schema(), record(id=1)))
    messages = parse(run({"input": {"format": "jsonl"}}, "out").stdout)
    assert [message["record"] for message in messages if "record" in message] == [{"id": 1}]


ORDERS = {
    "numbers": f"part-01 part-1 part-2 part-10 part-{'9' * 30} part-1{'0' * 30} part-a",
    "folders": "day=2/hour=9/a day=2/hour=10/a day=10/a",
    "bytes": "B a-b/x a.json a/x a_b é",
    "ulids": "01HV10AAAAAAAAAAAAAAAAAAAA.json 01HV9ZAAAAAAAAAAAAAAAAAAAA.json 01HVA0AAAAAAAAAAAAAAAAAAAA.json",
    "uuids": f"0190{UUID[4:]} 019a{UUID[4:]} 01a0{UUID[4:]}",
    "rotated": "api.log.1 api.log app.log.10.gz app.log.2.gz app.log.1 app.log.0 app.log b.json",
    "no live log": "access_log.2 access_log.1 app.log.2.gz app.log.1.gz e.jsonl.2 e.jsonl.1 feed.2.gz feed.1",
    "no extension": "events.2 events.1 events",
    "extension": "app.10.log.gz app.2.log.gz app.1.log e.2.json e.1.json e.json",
    "addextension": "app.log.2.old app.log.1.old app.log",
    "dateext": "app.log.2 app.log.1 app.log-20241231.gz app.log-20250304 app.log-20250305.gz app.log",
    "dateformat": "a.log.2025-03-04 a.log.2025-03-04.1 a.log.2025-03-04.2 a.log",
    "epochs": "app.log.1741064767 app.log.1741064768 app.log",
    "dateext and extension": "web-1_20250304.json.gz web-1_20250305.json web-1.json",
    "counts within a day": "app.2025-03-04.1.log app.2025-03-04.2.log app.2025-03-05.0.log app.log",
    "olddir": "old/app.log.2.gz old/app.log.1 app.log old/b.log-20250304 b.log",
    "all compressed": "app.log.2.gz app.log.1.gz app.log.gz",
    "years": "app.log.2024 app.log.2025 app.log",
    "parts": "a.json.0 a.json.1 dump.part.1 dump.part.2 messages.1.json messages.2.json part.1 part.2 part.10",
    "padded parts": "binlog.000009 binlog.000010 dump.json dump.json.09 dump.json.10",
    "versions": "v1.2.json v1.10.json v1.json",
}


def test_files_come_in_their_writers_order(folder):
    expected = [
        f"{kind}/{name}" for kind in sorted(ORDERS, key=lambda kind: kind + "/") for name in ORDERS[kind].split()
    ]
    folder.fill(random.Random(1).sample(expected, len(expected)))
    assert folder.read() == folder.read("/**/*") == expected
    assert folder.read("/no extension/events.*") == ["no extension/events.2", "no extension/events.1"]
    assert folder.read("/numbers/part-10", "/numbers/part-2") == ["numbers/part-10", "numbers/part-2"]
