"""The Python module: its arguments, results and errors."""

import gzip
import io
import json
import os
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path
from types import SimpleNamespace

import distributary
import pytest
from doc_examples import PYTHON_ENVIRONMENT, check_python_examples
from harness import SPLIT, archive, execute, lines, of_type, parse, record, run, schema

PIPELINE = {"stages": [SPLIT]}
DELTA = {"output": {"type": "delta", "path": "lake"}}
DATA = archive(20_000) + lines({"type": "STATE", "value": {"at": 7}})


def messages(pipeline, inputs, **options):
    output = io.BytesIO()
    distributary.run(pipeline, inputs, output, **options)
    return output.getvalue()


def test_the_examples_in_the_docs():
    check_python_examples("python.md")


def test_output_and_summary_are_the_commands():
    Path("in.singer").write_bytes(DATA)
    expected = run(PIPELINE, "in.singer", "--summary", "summary.json").stdout
    summary = distributary.run(Path("pipeline.json"), ["in.singer"], output=Path("out.singer"), threads=3)
    assert Path("out.singer").read_bytes() == expected
    assert type(summary) is dict
    assert summary == json.loads(Path("summary.json").read_text()) | {"seconds": summary["seconds"], "state": None}


def test_every_kind_of_input_alone_and_mixed():
    part = lines(schema(), record(id=1, tenant="a")) + '{"type":"RECORD","stream":"s","record":{"id":"é"}}\n'.encode()
    Path("in.singer").write_bytes(part)
    with (
        open("in.singer", "rb") as binary,
        open("in.singer", "rb", 0) as raw,
        open("in.singer", encoding="utf-8") as text,
    ):
        files = [binary, raw, text, io.BytesIO(gzip.compress(part)), io.StringIO(part.decode())]
        kinds = ["in.singer", Path("in.singer"), part, bytearray(part), memoryview(part), gzip.compress(part), *files]
        for kind in kinds:
            assert messages(PIPELINE, kind) == run(PIPELINE, stdin=part).stdout
        for file in files:
            file.seek(0)
        assert messages(PIPELINE, iter(kinds)) == run(PIPELINE, stdin=part * len(kinds)).stdout


def test_a_file_object_is_read_from_where_it_stands_and_left_open():
    Path("in.singer").write_bytes(b"a banner\n" + DATA)
    for mode in ("r", "rb"):
        with open("in.singer", mode) as file:
            file.readline()
            assert messages(PIPELINE, file) == messages(PIPELINE, DATA)
            assert not file.closed


def test_text_and_raw_outputs():
    class Slow(io.RawIOBase):
        taken = b""

        def write(self, data):
            self.taken += data[:50_000]
            return len(data[:50_000])

    text, raw = io.StringIO(), Slow()
    for output in (text, raw):
        distributary.run(PIPELINE, DATA, output)
    assert text.getvalue().encode() == raw.taken == messages(PIPELINE, DATA)


def test_singer_goes_to_stdout_after_what_was_printed():
    script = "import distributary, sys; print('first'); distributary.run({}, sys.stdin)"
    done = execute([sys.executable, "-c", script], DATA, env=PYTHON_ENVIRONMENT | {"PYTHONUNBUFFERED": ""})
    assert (done.stdout, done.stderr) == (b"first\n" + run({}, stdin=DATA).stdout, "")


def test_settings_keep_their_values(monkeypatch):
    monkeypatch.setenv("WORD", "hello")
    rate = Decimal("0.10000000000000000000001")
    stage = {"stream_maps": {"s": {"rate": "config['rate']", "word": "config['word']"}}}
    stage["stream_map_config"] = {"rate": rate, "word": "${WORD}"}
    distributary.run({"stages": ({"map": stage},), "output": {"path": Path("${WORD}.singer")}}, archive(1))
    [message] = of_type(parse(Path("${WORD}.singer").read_bytes()), "RECORD")
    assert (message["record"]["rate"], message["record"]["word"]) == (rate, "hello")


def test_paths_need_not_be_utf8():
    pipeline, source, output = (os.fsdecode(b"\xff." + ending) for ending in (b"yaml", b"in", b"out"))
    Path(pipeline).write_text("{}")
    Path(source).write_bytes(archive(1))
    distributary.run(pipeline, Path(source), output)
    assert len(parse(Path(output).read_bytes())) == 2
    Path(source).write_text("oops")
    with pytest.raises(distributary.DataError) as caught:
        distributary.run(pipeline, source, output)
    assert (caught.value.file, caught.value.line) == (source, 1)
    assert str(caught.value).startswith(r"\xff.in:1: ")


def test_state_reloading_and_warnings(caplog):
    states = []
    first = distributary.run(DELTA, DATA, load_id="a", on_state=states.append)
    assert states == [first["state"]] == [{"at": 7}]
    assert not caplog.records
    assert distributary.run(DELTA, io.BytesIO(DATA), load_id="a")["records"]["already_loaded"] == 20_000
    assert not caplog.records
    distributary.run(DELTA | {"stages": ["flatten"]}, archive(1), load_id="b")
    [warning] = caplog.records
    assert (warning.name, warning.levelname) == ("distributary", "WARNING")
    assert "the stages differ" in warning.getMessage()
    assert distributary.run(DELTA, DATA, load_id="a", reload=True)["records"]["written"] == 20_000


def test_a_state_follows_the_batches_before_it():
    rows, rows_at_state = [], []
    for _, batch in distributary.batches(PIPELINE, DATA, on_state=lambda _: rows_at_state.append(sum(rows))):
        rows.append(len(batch))
    assert rows_at_state == [20_000]


def test_progress_comes_on_the_calling_thread():
    seen = []
    messages(PIPELINE, DATA, progress=lambda progress: seen.append((threading.current_thread(), progress)))
    thread, progress = seen[0]
    assert thread is threading.current_thread()
    assert 0 < progress["input_bytes"] < progress["total_input_bytes"] == len(DATA)
    assert 0 < progress["records"]["written"] < 20_000


def test_a_bad_record_carries_its_place_through_pickling():
    Path("in.singer").write_bytes(archive(3) + b"oops\n" + DATA)
    with open("in.singer", "rb") as file, pytest.raises(distributary.Error) as caught:
        distributary.run(PIPELINE, [DATA, file], "out.singer")
    error = pickle.loads(pickle.dumps(caught.value))
    assert type(error) is distributary.DataError
    assert (error.file, error.line, error.column) == ("in.singer", 5, None)
    assert str(error) == f"in.singer:5: {error.cause}\n  help: {error.remedy}"
    assert (error.summary["status"], error.summary["records"]["written"]) == ("failed", 20_003)
    assert os.listdir() == ["in.singer"]


def test_mistakes_in_a_pipeline():
    Path("p.yaml").write_text("stages:\n  - flaten\n  - splitt")
    with pytest.raises(distributary.ConfigurationError) as caught:
        distributary.batches("p.yaml", DATA)
    assert [(problem.file, problem.line, problem.column) for problem in caught.value.problems] == [
        ("p.yaml", 2, 5),
        ("p.yaml", 3, 5),
    ]
    for depth in ("deep", float("nan"), Decimal("NaN"), {1}):
        with pytest.raises(distributary.ConfigurationError, match=r"<pipeline>: stages\.flatten\.max_depth") as caught:
            distributary.run({"stages": [{"flatten": {"max_depth": depth}}]}, DATA)
        assert caught.value.file is None


@pytest.mark.parametrize(
    ("arguments", "kind", "words"),
    [
        ({"pipeline": [SPLIT]}, TypeError, "a path or a dict"),
        ({"pipeline": "absent.yaml"}, distributary.ConfigurationError, "cannot open absent.yaml"),
        ({"pipeline": {"output": {"path": os.fsdecode(b"\xff")}}}, distributary.ConfigurationError, "UTF-8"),
        ({"inputs": [3]}, TypeError, "an input must be"),
        ({"inputs": []}, distributary.ConfigurationError, "is empty"),
        ({"inputs": "absent"}, distributary.DataError, "cannot open absent"),
        ({"inputs": "a\0b"}, ValueError, "null byte"),
        ({"inputs": SimpleNamespace(read=lambda size: None)}, BlockingIOError, "no data"),
        ({"inputs": SimpleNamespace(read=lambda size: 0)}, TypeError, "bytes"),
        ({"output": 3}, TypeError, "output must be"),
        ({"threads": 0}, ValueError, "threads must be"),
        ({"threads": 5000}, distributary.ConfigurationError, "at most 1024 threads"),
    ],
)
def test_mistakes_in_a_call(arguments, kind, words):
    with pytest.raises(kind, match=words):
        distributary.run(**{"pipeline": {}, "inputs": DATA, "output": "out"} | arguments)
    assert not os.listdir()


@pytest.mark.parametrize("failure", [OSError, EOFError, StopIteration])
@pytest.mark.parametrize("pipeline", [{"output": {"path": "out"}}, DELTA])
def test_a_file_object_that_raises_is_not_finished(pipeline, failure):
    class Broken(io.BytesIO):
        def read(self, size):
            if data := super().read(size):
                return data
            raise failure

    if "type" in pipeline["output"]:
        pipeline = {"output": pipeline["output"] | {"mode": "replace"}}
    with pytest.raises(RuntimeError if failure is StopIteration else failure):
        distributary.run(pipeline, Broken(DATA))
    assert not [*Path().glob("*out"), *Path().glob(".*"), *Path().glob("**/_delta_log/*.json")]


def test_a_callback_that_raises_prevents_the_output():
    with pytest.raises(ZeroDivisionError):
        distributary.run(PIPELINE, archive(1), "out", progress=lambda _: 1 / 0)
    assert not os.listdir()
    with pytest.raises(ZeroDivisionError):
        distributary.run(PIPELINE, DATA, SimpleNamespace(write=lambda _: 1 / 0))


def test_output_does_not_wait_for_a_pipe_to_fill():
    """The input is only closed once its first record has come out."""
    reading, writing = os.pipe()
    os.write(writing, archive(1))
    with open(reading, "rb") as source, open(writing, "wb") as tap:
        assert distributary.run({}, source, SimpleNamespace(write=lambda _: tap.close()))["streams"] == {"s": 1}


def test_runs_on_several_threads():
    archives = [archive(5000 + number) for number in range(8)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda data: messages(PIPELINE, data), archives)) == [
            messages(PIPELINE, data) for data in archives
        ]


def test_runs_leave_no_descriptors_open():
    messages(PIPELINE, DATA)
    before = len(os.listdir("/proc/self/fd"))
    for _ in range(5):
        messages(PIPELINE, io.BytesIO(DATA))
        next(distributary.batches(PIPELINE, io.BytesIO(DATA)))
    assert len(os.listdir("/proc/self/fd")) <= before


def test_each_run_reads_the_aws_settings(s3, monkeypatch):
    for name, value in s3.environment.items():
        monkeypatch.setenv(name, value)
    pipeline = {"output": {"type": "delta", "path": f"s3://{s3.bucket}/settings"}}
    assert distributary.run(pipeline, archive(3))["streams"] == {"s": 3}
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    with pytest.raises(distributary.DataError, match="SignatureDoesNotMatch"):
        distributary.run(pipeline, archive(3))


def test_spark_is_imported_on_first_use():
    script = "import distributary, sys; print('distributary.spark' in sys.modules, callable(distributary.spark.replay))"
    assert execute([sys.executable, "-c", script], env=PYTHON_ENVIRONMENT).stdout == b"False True\n"
    assert not hasattr(distributary, "sparkle")
