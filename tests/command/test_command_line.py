"""The commands, their messages, and the examples in the docs."""

import contextlib
import os
import pty
import re
import subprocess
import time
from pathlib import Path

import pytest
from harness import PROGRAM, ROOT, SPLIT, archive, command, execute, lines, parse, record, run, schema


@pytest.mark.parametrize("words", [[], ["run"], ["validate"], ["explain"]])
def test_help_has_examples(words):
    assert re.search(
        r"Examples?:\n  distributary " + "".join(words), execute([PROGRAM, *words, "--help"]).stdout.decode()
    )


def test_version():
    assert re.fullmatch(rb"distributary \d+\.\d+\.\d+\n", execute([PROGRAM, "--version"]).stdout)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "no command given"),
        (["rnu", "p.yaml"], 'did you mean "run"?'),
        (["run"], "PIPELINE is required"),
        (["run", "p.yaml", "--thread", "2"], 'did you mean "--threads"?'),
        (["run", "p.yaml", "--threads", "0"], "--threads"),
        (["run", "p.yaml"], "cannot open p.yaml"),
        (["run", ROOT / "graphs/examples/tenants.singer"], "the pipeline file comes before the inputs"),
    ],
)
def test_bad_usage(words, message):
    done = execute([PROGRAM, *words], status=2)
    assert message in done.stderr
    assert done.stdout == b""


def test_a_configuration_error_comes_before_any_input_is_opened():
    for arguments, verb in [([], "validate"), (["missing"], "run"), (["missing"], "explain")]:
        error = run({"stages": [{"flatten": {"seperator": "_"}}]}, *arguments, verb=verb, status=2).stderr
        assert error == 'pipeline.json:1:26: error: unknown key "seperator"\n  help: did you mean "separator"?\n'


def test_environment_variables_stay_text():
    pipeline = {"stages": [{"split": {"stream": "${PREFIX}$${tenant}"}}]}
    output = run(pipeline, stdin=archive(1), env={"PREFIX": 'a", drop: "'}).stdout
    assert parse(output)[1]["stream"] == 'a", drop: "$t0'


def test_upload_time_is_one_instant_for_the_whole_run():
    to_column = {"name": "at", "type": "long", "unix_timestamp_unit": "milli"}
    start = time.time()
    output = run(
        {"stages": [{"add_time": {"to_column": to_column, "from_value": {"mode": "upload_time"}}}]},
        stdin=archive(50_000),
    ).stdout
    [instant] = {message["record"]["at"] for message in parse(output)[1:]}
    assert start - 0.001 <= instant / 1000 <= time.time()


def test_explain_shows_streams_and_writes_nothing():
    activation = {"type": "ACTIVATE_VERSION", "stream": "s", "version": 1}
    Path("in").write_bytes(lines(schema(), record(id=1, tenant="A"), record(id=2, tenant="b"), activation) + b"oops\n")
    stages = [{"split": {"stream": "{tenant}-{@stream}", "drop": True}}]
    pipeline = {"stages": stages, "output": {"type": "jsonl", "path": "out"}, "errors": {"reject_file": "bad"}}
    graph = run(pipeline, verb="explain").stdout.decode()
    assert 'split      stream "{tenant}-{@stream}", drop true' in graph
    assert run(pipeline, "in", verb="explain").stdout.decode() == graph + (
        "\nStreams: 2. Records: 3 read, 2 written, 0 filtered, 1 rejected.\n"
        "  A-s: 1 record, table a_s\n"
        "    id  integer, key\n"
        "  b-s: 1 record, table b_s, columns as in A-s\n"
    )
    assert sorted(os.listdir()) == ["in", "pipeline.json"]


def test_a_terminal_gets_progress_and_a_table_and_a_pipe_gets_neither():
    Path("in").write_bytes(archive(60_000, tenants=2))
    assert run({"stages": [SPLIT]}, "in").stderr == ""
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        command({"stages": [SPLIT]}, "in"), stdout=-1, stderr=terminal, env={"TERM": "xterm"}
    ) as process:
        os.close(terminal)
        process.stdout.readline()
        time.sleep(0.3)  # The full pipe holds the run back until progress is due.
        process.stdout.read()
    shown = b""
    with contextlib.suppress(OSError):
        while piece := os.read(screen, 4096):
            shown += piece
    assert re.search(rb"B of 4\.\d MB \(\d+%\), [\d.]+ k? ?records/s, \d:\d\d left", shown)
    assert re.search(rb"30000  t0_s\s+30000  t1_s\s+60000 read, 60000 written", shown)


def pipelines_in_the_docs():
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        for block in re.findall(r"```yaml\n(.*?)```", page.read_text(), re.DOTALL):
            if not block.startswith("plugins:"):
                yield pytest.param(block, id=page.name)


@pytest.mark.parametrize("text", list(pipelines_in_the_docs()))
def test_pipelines_in_the_docs_are_valid(text):
    Path("catalog.json").write_bytes(execute([PROGRAM, "discover"], stdin=archive(1)).stdout)
    Path("p.yaml").write_text(text)
    assert execute([PROGRAM, "validate", "p.yaml"]).stderr == "p.yaml is valid\n"


def test_the_profile_finds_the_slow_stage_and_leaves_the_output_alone():
    slow = {"map": {"stream_maps": {"s": {"sum": "len([n for n in ('x' * 3000) if n != tenant])"}}}}
    pipeline, data = {"stages": [slow, SPLIT]}, archive(3000)
    done = run(pipeline, "--profile", stdin=data)
    assert done.stdout == run(pipeline, stdin=data).stdout
    rows = [line.split(None, 3) for line in done.stderr.splitlines()[1:]]
    assert next(activity for *_, activity in rows if activity.startswith("stage")) == "stage 1: map"
    assert sum(float(share[:-1]) for _, share, _, _ in rows) == pytest.approx(100, abs=1)
