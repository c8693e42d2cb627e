"""Output files, and what happens to them when a run ends badly."""

import gzip
import io
import json
import os
import resource
import signal
import subprocess
from pathlib import Path

import pytest
import zstandard
from harness import SPLIT, archive, command, lines, parse, record, run, schema

PIPELINE = {"stages": [SPLIT]}
JSONL = PIPELINE | {"output": {"type": "jsonl", "path": "out"}}
LARGE = archive(150_000)


def limit(kind, value):
    return lambda: resource.setrlimit(kind, (value, value))


def unzstd(data):
    return zstandard.ZstdDecompressor().stream_reader(io.BytesIO(data), read_across_frames=True).read()


@pytest.mark.parametrize(("name", "decompress"), [("out", bytes), ("out.gz", gzip.decompress), ("OUT.ZST", unzstd)])
@pytest.mark.parametrize("data", [b"", LARGE], ids=["empty", "large"])
def test_a_file_holds_what_stdout_would(name, decompress, data):
    path = Path("new folder", name)
    assert run(PIPELINE, "-o", path, "--threads", 1, stdin=data).stdout == b""
    first = path.read_bytes()
    assert decompress(first) == run(PIPELINE, stdin=data).stdout
    run(PIPELINE, "-o", path, "--threads", 3, "--chunk-size", 7000, stdin=data)
    assert path.read_bytes() == first
    assert os.listdir(path.parent) == [name]


def test_replacing_a_file_keeps_its_links_and_permissions():
    Path("private").touch(0o600)
    Path("link").symlink_to("private")
    run({}, "-o", "link", stdin=lines(schema()))
    assert Path("link").is_symlink()
    assert parse(Path("private").read_bytes()) == [schema()]
    assert Path("private").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("pipeline", "arguments"),
    [
        ({}, ["in/a", "-o", "hard link"]),
        ({}, ["in", "-o", "in/a"]),
        ({}, ["in/a", "-o", "pipeline.json"]),
        ({}, ["in/a", "--summary", "in/a"]),
        ({}, ["in/a", "missing", "--summary", "in/a"]),
        ({}, ["-", "--summary", "in/a", "-o", "in/a"]),
        ({"errors": {"reject_file": "in/a"}}, ["in/*"]),
    ],
)
def test_no_output_is_an_input_or_another_output(pipeline, arguments):
    Path("in").mkdir()
    Path("in/a").write_bytes(archive(1))
    os.link("in/a", "hard link")
    assert " is both " in run(pipeline, *arguments, status=2).stderr
    assert Path("in/a").read_bytes() == archive(1)


def test_a_missing_input_does_not_leave_an_earlier_summary():
    Path("summary.json").write_text('{"status": "done"}')
    run({}, "missing", "--summary", "summary.json", status=1)
    assert json.loads(Path("summary.json").read_text())["status"] == "failed"


def test_stdout_and_stdin_count_as_files_too():
    Path("a").write_bytes(archive(1))
    with open("a", "ab") as appending, open("a", "rb") as reading:
        assert subprocess.run(command({}, "a"), stdout=appending).returncode == 2
        assert subprocess.run(command({}, "-o", "a"), stdin=reading).returncode == 2
    assert Path("a").read_bytes() == archive(1)


def test_ten_thousand_streams_under_a_low_open_file_limit():
    Path("in").write_bytes(archive(30_000, tenants=10_000))
    run(JSONL, "in", "--threads", 8, "--chunk-size", 9000, preexec_fn=limit(resource.RLIMIT_NOFILE, 256))
    assert len(os.listdir("out")) == 20_000
    for tenant in range(10_000):
        assert [row["id"] for row in parse(Path(f"out/t{tenant}_s.jsonl").read_bytes())] == [
            *range(tenant, 30_000, 10_000)
        ]
    assert json.loads(Path("out/t9999_s.schema.json").read_text()) == schema()["schema"]


def test_jsonl_files_are_whole_when_more_is_written_than_is_held_in_memory():
    Path("in").write_bytes(lines(schema(), *(record(id=n, tenant=n % 400, text="x" * 2000) for n in range(40_000))))
    run(JSONL, "in")
    for tenant in range(400):
        assert [row["id"] for row in parse(Path(f"out/{tenant}_s.jsonl").read_bytes())] == [*range(tenant, 40_000, 400)]


def test_long_stream_names_get_files_of_their_own():
    run(JSONL, stdin=lines(schema(), *(record(id=n, tenant="é" * 300 + str(n)) for n in range(2))))
    assert sorted(parse(path.read_bytes())[0]["id"] for path in Path("out").glob("*.jsonl")) == [0, 1]


@pytest.mark.parametrize("pipeline", [PIPELINE, JSONL], ids=["singer", "jsonl"])
def test_a_failed_write_leaves_nothing_behind(pipeline):
    done = run(pipeline, "-o", "out", stdin=LARGE, status=1, preexec_fn=limit(resource.RLIMIT_FSIZE, 100_000))
    assert "cannot write to out" in done.stderr
    assert os.listdir() == ["pipeline.json"]


def test_a_full_device_is_an_error():
    assert "No space left on device" in run({}, "-o", "/dev/full", stdin=archive(1), status=1).stderr


def test_thousands_of_new_streams_pass_whole_through_a_pipe_that_takes_a_part_of_each_write():
    Path("in").write_bytes(archive(30_000, tenants=9_000))
    run(PIPELINE, "in", "-o", "expected")
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    with subprocess.Popen(command(PIPELINE, "in"), stdout=writing) as process, open(reading, "rb", 0) as pipe:
        os.close(writing)
        received = b"".join(iter(lambda: pipe.read(777), b""))
    assert process.returncode == 0
    assert received == Path("expected").read_bytes()
    assert [message["record"]["id"] for message in parse(received) if "record" in message] == list(range(30_000))


def test_a_closed_pipe_is_not_success():
    Path("in").write_bytes(LARGE)
    with subprocess.Popen(command({}, "in"), stdout=-1, stderr=-1) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.wait(30) == 1
        assert b"Broken pipe" in process.stderr.read()


@pytest.mark.parametrize("pipeline", [PIPELINE, JSONL], ids=["singer", "jsonl"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_run_and_leaves_no_output(pipeline, number):
    with subprocess.Popen(command(pipeline, "-o", "out", "--summary", "summary.json"), stdin=-1) as process:
        process.stdin.write(LARGE)
        process.stdin.flush()
        process.send_signal(number)
        assert process.wait(30) == 128 + number
    assert sorted(os.listdir()) == ["pipeline.json", "summary.json"]
    assert json.loads(Path("summary.json").read_text())["status"] == "failed"


def test_a_signal_stops_stdout_at_a_line_boundary():
    Path("in").write_bytes(LARGE)
    with subprocess.Popen(command({}, "in"), stdout=-1, bufsize=0) as process:
        first = process.stdout.read(1)
        process.terminate()
        output = first + process.stdout.read()
        assert process.wait(30) == 143
    assert output.endswith(b"\n")
    assert 0 < len(parse(output)) < 150_000


def test_a_stalled_reader_does_not_outlast_a_signal():
    Path("in").write_bytes(LARGE * 2)
    with subprocess.Popen(command({}, "in", "--chunk-size", 1 << 23), stdout=-1) as process:
        process.stdout.readline()
        process.terminate()
        assert process.wait(30) == 143


def test_the_reject_file_is_private_and_keeps_every_byte():
    line = b'{"type":"RECORD","stream":"s","record":{"a":"caf\xe9"}}'
    run({"errors": {"reject_file": "bad.jsonl"}}, stdin=lines(schema()) + line + b"\n")
    [entry] = parse(Path("bad.jsonl").read_bytes())
    assert (entry["file"], entry["line"], bytes.fromhex(entry["hex"])) == ("stdin", 2, line)
    assert Path("bad.jsonl").stat().st_mode & 0o777 == 0o600


def test_runs_at_once_share_one_registry():
    activation = {"type": "ACTIVATE_VERSION", "stream": "s", "version": 1}
    for number in range(8):
        Path(f"in{number}").write_bytes(lines(schema(), record(id=1, tenant=number), activation))
    words = command(PIPELINE)
    processes = [subprocess.Popen([*words, f"in{number}"], stdout=subprocess.DEVNULL) for number in range(8)]
    assert [process.wait(30) for process in processes] == [0] * 8
    output = parse(run(PIPELINE, stdin=lines(schema(), activation)).stdout)
    assert [message["stream"] for message in output[1::2]] == [f"{number}_s" for number in range(8)]
