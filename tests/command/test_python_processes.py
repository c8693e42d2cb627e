"""The Python module and its process: Ctrl-C, exit and fork."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import distributary
import pytest
from doc_examples import PYTHON_ENVIRONMENT
from harness import archive, execute

PRELUDE = """
import distributary, io, multiprocessing, os, sys, threading, time

DATA = open("in.singer", "rb").read()

class Endless:
    count = 0

    def read(self, size):
        self.count += 1
        return DATA
"""


@pytest.fixture(autouse=True)
def _input(scratch_folder):
    Path("in.singer").write_bytes(archive(20_000))


def python(script):
    return [sys.executable, "-c", PRELUDE + script]


def printed_by(script, **variables):
    done = execute(python(script), env=PYTHON_ENVIRONMENT | variables)
    assert done.stderr == ""
    return done.stdout.decode()


@pytest.mark.parametrize(
    "inputs",
    ["Endless()", "sys.stdin", "sys.stdin.buffer", "'-'", "Stalled()", "['in.singer'] * 20_000"],
)
def test_ctrl_c_stops_a_run_and_leaves_nothing(inputs):
    script = f"""
class Stalled:
    def read(self, size):
        time.sleep(100)

distributary.run({{"stages": [{{"map": {{"stream_maps": {{"s": {{"__filter__": "id == 0"}}}}}}}}]}}, {inputs}, "out")
"""
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(python(script), env=PYTHON_ENVIRONMENT, **pipes) as process:
        process.stdin.write(archive(1))
        process.stdin.flush()
        while os.listdir() == ["in.singer"]:
            assert process.poll() is None
            time.sleep(0.01)
        time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        assert process.wait(1.9) == -signal.SIGINT
        assert process.stderr.read().endswith(b"KeyboardInterrupt\n")
    assert os.listdir() == ["in.singer"]


@pytest.mark.parametrize("output", ["None", "open(1, 'wb', 0)"])
def test_ctrl_c_stops_a_run_whose_reader_has_stalled(output):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    script = f"distributary.run({{}}, Endless(), {output})"
    with subprocess.Popen(python(script), env=PYTHON_ENVIRONMENT, **pipes) as process:
        process.stdout.read(1)
        time.sleep(0.3)
        process.send_signal(signal.SIGINT)
        assert process.wait(10) == -signal.SIGINT


def test_other_threads_go_on_during_a_run():
    script = """
reading, writing = os.pipe()
threading.Timer(0.1, os.close, [writing]).start()
print(distributary.run({}, f"/dev/fd/{reading}", os.devnull)["status"])
"""
    assert printed_by(script) == "done\n"


def test_batches_are_lazy_and_wait_for_their_reader():
    class Endless:
        data = Path("in.singer").read_bytes()
        count = 0

        def read(self, size):
            self.count += 1
            return self.data

    source = Endless()
    unread = distributary.batches({}, source)
    assert source.count == 0
    assert len(next(unread)[1]) > 0
    unread.close()

    def bytes_read():
        return int(Path("/proc/self/io").read_text().split()[1])

    before = bytes_read()
    waiting = distributary.batches({}, ["in.singer"] * 2000, threads=2)
    next(waiting)
    time.sleep(1)
    assert bytes_read() - before < 150 * len(source.data)
    assert len(next(waiting)[1]) > 0


def test_dropping_batches_stops_the_run():
    script = """
for _ in distributary.batches({"errors": {"reject_file": "bad"}}, ["in.singer"] * 20_000, threads=1):
    break
print(len(os.listdir("/proc/self/task")))
"""
    assert printed_by(script) == "1\n"


@pytest.mark.parametrize(
    "script",
    [
        "kept = distributary.batches({}, Endless()); next(kept)",
        "threading.Thread(target=distributary.run, args=({}, Endless(), 'out'), daemon=True).start(); time.sleep(0.3)",
    ],
)
def test_exit_stops_what_is_running(script):
    execute(python(script), env=PYTHON_ENVIRONMENT)
    assert os.listdir() == ["in.singer"]


def test_forked_children_run_on_threads_of_their_own():
    script = """
def job(number):
    summary = distributary.run({"output": {"type": "delta", "path": f"lake{number}"}}, "in.singer", threads=2)
    return summary["records"]["written"]

def started_threads(_):
    distributary.run({}, ["in.singer"] * 5, os.devnull, threads=2)
    return len(os.listdir("/proc/self/task")) > 1

job(0)
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map(started_threads, [1, 2]), pool.map(job, [1, 2, 3]), job(4))
"""
    assert printed_by(script, PYTHONWARNINGS="ignore") == "[True, True] [20000, 20000, 20000] 20000\n"


def test_a_child_forked_during_a_run_leaves_it_to_the_parent():
    script = """
batches = distributary.batches({}, ["in.singer"] * 100, threads=2)
rows = len(next(batches)[1])
if os.fork() == 0:
    try:
        next(batches)
    except distributary.ConfigurationError:
        print(distributary.run({}, "in.singer", os.devnull)["streams"])
    sys.exit()
print(os.wait()[1], rows + sum(len(batch) for _, batch in batches))
"""
    assert printed_by(script, PYTHONWARNINGS="ignore") == "{'s': 20000}\n0 2000000\n"


def test_forked_children_do_not_share_connections(s3):
    script = """
def job(number):
    path = f"s3://lake/forked/{number}"
    return distributary.run({"output": {"type": "delta", "path": path}}, "in.singer")["records"]["written"]

job(0)
with multiprocessing.get_context("fork").Pool(4) as pool:
    print(set(pool.map(job, range(1, 13))))
"""
    assert printed_by(script, **s3.environment, PYTHONWARNINGS="ignore") == "{20000}\n"
