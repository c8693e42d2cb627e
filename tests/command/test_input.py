"""The forms that an archive comes in."""

import gzip
import os
import random
import select
import subprocess
import time
from pathlib import Path

import pytest
import zstandard
from harness import SPLIT, archive, command, lines, of_type, parse, record, run, schema

PIPELINE = {"stages": [SPLIT]}
CLEAN = archive(2000)


def in_pieces(data, compress):
    """Members that end in the middle of lines, and an empty one."""
    return b"".join(compress(piece) for piece in [data[:1000], b"", data[1000:50_001], data[50_001:]])


def gzip_with_long_name(data):
    member = gzip.compress(data)
    return member[:3] + b"\x08" + member[4:10] + b"n" * 200_000 + b"\0" + member[10:]


FORMS = {
    "crlf": CLEAN.replace(b"\n", b"\r\n"),
    "cr": CLEAN.replace(b"\n", b"\r"),
    "byte-order mark": b"\xef\xbb\xbf" + CLEAN,
    "blank lines": b"\n" + CLEAN.replace(b"\n", b" \n\t\r\n\n"),
    "no final newline": CLEAN[:-1],
    "gzip": gzip.compress(CLEAN[:-1]),
    "gzip members": in_pieces(CLEAN, gzip.compress) + b"\0" * 512,
    "gzip header over two reads": gzip_with_long_name(CLEAN),
    "zstd": zstandard.compress(b"\xef\xbb\xbf" + CLEAN),
    "zstd frames": b"\x50\x2a\x4d\x18\x01\0\0\0x" + in_pieces(CLEAN, zstandard.compress),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("chunk", [13, 4096, 1 << 18])
def test_every_form_gives_the_clean_result(form, chunk):
    expected = run(PIPELINE, stdin=CLEAN).stdout
    Path("an archive").write_bytes(FORMS[form])
    assert run(PIPELINE, "an archive", "--chunk-size", chunk).stdout == expected
    assert run(PIPELINE, "--chunk-size", chunk, stdin=FORMS[form]).stdout == expected


@pytest.mark.parametrize("data", [b"", b"\n", b"\xef\xbb\xbf", gzip.compress(b""), zstandard.compress(b"")])
def test_empty_input_gives_empty_output(data):
    Path("empty").write_bytes(data)
    assert run(PIPELINE, "empty", "-", stdin=data).stdout == b""


def test_lines_far_longer_than_a_chunk():
    data = lines(schema(), *(record(id=size, text="x" * size) for size in [1, 30_000_000, 2, 600_000, 3]))
    Path("long").write_bytes(data)
    for source, stdin in [("long", b""), ("-", data), ("-", gzip.compress(data, 1))]:
        assert parse(run({"stages": ["flatten"]}, source, stdin=stdin).stdout) == parse(data)


def test_an_endless_line_is_refused():
    Path("endless").write_bytes(zstandard.compress(lines(schema())) + zstandard.compress(b"x" * (1 << 24)) * 200)
    with open("sparse", "wb") as sparse:
        sparse.write(lines(schema()))
        sparse.truncate(1 << 30)
    for name in ["endless", "sparse"]:
        done = run({}, name, status=1)
        assert f"{name}:2: error: the line is longer than the limit of 512 MiB" in done.stderr
        assert parse(done.stdout) == [schema()]


@pytest.mark.parametrize(("name", "compress"), [("gzip", gzip.compress), ("zstd", zstandard.compress)])
def test_cut_off_compressed_data_is_an_error(name, compress):
    rng = random.Random(1)
    data = lines(schema(), *(record(id=n, text=rng.randbytes(50).hex()) for n in range(9000)))
    whole = compress(data)
    for cut in [5, len(whole) // 2, len(whole) - 1]:
        outputs = [run({}, "--chunk-size", chunk, stdin=whole[:cut], status=1) for chunk in (500, 1 << 18)]
        assert f"the {name} data is cut off" in outputs[0].stderr
        assert (outputs[0].stdout, outputs[0].stderr) == (outputs[1].stdout, outputs[1].stderr)
        written = parse(outputs[0].stdout)
        assert written == parse(data)[: len(written)]


def test_a_file_that_is_read_in_order_may_not_shrink_either():
    """Its end would otherwise pass for the real one, as it lies between two records."""
    line = lines({"text": "x" * 100})
    Path("in").write_bytes(line * 100_000)
    words = command({"input": {"format": "json"}}, "in", "--threads", 1)
    with subprocess.Popen(words, stdout=-1, stderr=-1) as process:
        process.stdout.readline()
        os.truncate("in", len(line) * 90_000)
        assert b"the file shrank" in process.communicate(timeout=120)[1]
    assert process.returncode == 1


def test_a_wrong_gzip_checksum_is_an_error():
    whole = gzip.compress(CLEAN)
    assert "the gzip data is corrupt" in run({}, stdin=whole[:-8] + b"\0\0\0\0" + whole[-4:], status=1).stderr
    assert "not gzip" in run({}, stdin=whole + b"{}", status=1).stderr


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (CLEAN.decode().encode("utf-16"), "UTF-16"),
        (CLEAN.decode().encode("utf-16-le"), "UTF-16"),
        (b'{"type":"STATE","value":"caf\xe9"}\n', "not valid UTF-8"),
        (b'{"type":"STATE","value":' + b"[" * 100_000, "nested more than 1024 deep"),
    ],
    ids=range(4),
)
def test_unreadable_text_names_its_cause(data, cause):
    error = run({}, stdin=data, status=1).stderr
    assert error.startswith("stdin:1: error: ")
    assert cause in error


def test_deep_nesting_within_the_limit_is_flattened():
    line = b'{"type":"RECORD","stream":"s","record":' + b'{"a":' * 1000 + b"1" + b"}" * 1001
    output = run({"stages": [{"flatten": {"max_key_length": 9999}}]}, stdin=lines(schema()) + line).stdout
    assert parse(output)[1]["record"] == {"__".join("a" * 1000): 1}


def test_folders_and_globs_are_sorted_and_arguments_are_not():
    names = ["z", "logs/a", "logs/b/1.gz", "logs/b/2", "logs/c[1]", "logs/.hidden"]
    for name in names:
        Path(name).parent.mkdir(exist_ok=True)
        data = lines({"type": "STATE", "value": name})
        Path(name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data[:-1])

    def order(*inputs):
        return [message["value"] for message in parse(run({}, *inputs).stdout)]

    assert order("z", "logs/") == names[:5]
    assert order("logs/[ab]", "logs/c[1]", "z") == [*names[1:5], "z"]
    assert order("**/*.gz", Path.cwd() / "l*/b/?") == names[2:4]
    for missing in ["nothing", "logs/*.zst"]:
        done = run({}, "z", missing, status=1)
        assert missing in done.stderr
        assert done.stdout == b""


def test_a_named_pipe_is_read_when_its_writer_comes():
    os.mkfifo("fifo")
    with subprocess.Popen(command({}, "fifo"), stdout=subprocess.PIPE) as process:
        time.sleep(0.2)
        Path("fifo").write_bytes(lines(schema()))
        assert parse(process.stdout.read()) == [schema()]


@pytest.mark.parametrize("threads", [1, 2, 8])
def test_a_slow_pipe_is_not_held_up(threads):
    with subprocess.Popen(command({}, "--threads", threads), stdin=-1, stdout=-1, bufsize=0) as process:
        for number in range(3):
            state = {"type": "STATE", "value": number}
            process.stdin.write(b'"value":0}\n' * (number > 0) + lines(state) + b'{"type":"OTHER",')
            received = b""
            while not received.endswith(lines(state)):
                assert select.select([process.stdout], [], [], 10)[0], "nothing came while the pipe stayed open"
                received += process.stdout.read(1000)
        process.stdin.write(b"oops\n")
        assert process.wait(10) == 1


def test_large_batches_keep_their_place():
    Path("batch.json.gz").write_bytes(gzip.compress(lines(*({"id": n, "tenant": "b"} for n in range(5000)))))
    encoding = {"format": "jsonl", "compression": "gzip"}
    batch = {
        "type": "BATCH",
        "stream": "s",
        "encoding": encoding,
        "manifest": [Path("batch.json.gz").absolute().as_uri()],
    }
    data = (CLEAN + lines(batch, batch)) * 2 + CLEAN
    Path("in").write_bytes(data)
    for source in ["in", "-"]:
        output = run(PIPELINE, source, "--threads", 4, "--chunk-size", 5000, stdin=data).stdout
        ids = [message["record"]["id"] for message in of_type(parse(output), "RECORD")]
        assert ids == [*range(2000), *range(5000), *range(5000)] * 2 + [*range(2000)]
