"""However files arrive, in one run or many, killed or not, the tables equal one fresh load of what has arrived."""

import os
import random
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from arrivals import ROTATIONS, Arrivals, records_in
from destination import managed
from harness import SPLIT, lines

SEEDS = range(int(os.environ.get("DISTRIBUTARY_ARRIVAL_SEEDS", 10)))


class Loads:
    def __init__(self, out, rng, is_keyed):
        self.out, self.rng = out, rng
        self.options = {"stages": [SPLIT, *managed(primary_key="id" if is_keyed else [])], "commit_interval_ms": 0}
        self.seconds = 0.05

    def run(self, folder, status=0):
        started = time.monotonic()
        done = self.out.load(b"", folder, "--chunk-size", 700, status=status, **self.options)
        self.seconds = time.monotonic() - started
        return done

    def kill(self, folder):
        words = self.out.command(folder, "--chunk-size", 700, **self.options)
        with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
            time.sleep(self.rng.uniform(0, self.seconds))
            process.kill()
            assert process.wait() <= 0, process.stderr.read()

    def stored(self):
        tables = {table: sorted(row["n"] for row in self.out.rows(table, "n")) for table in self.out.tables()}
        return {table: numbers for table, numbers in tables.items() if numbers}


def refuse_a_copy(loads, files):
    original = max(files.hours(), key=lambda path: len(records_in(path)))
    if len(records_in(original)) >= 10:
        copy = Path(shutil.copyfile(original, files.folder / f"copy{original.suffix}"))
        assert "on_copy" in loads.run(files.folder, status=1).stderr
        copy.unlink()


def refuse_an_edit(loads, files):
    hour = files.hours()[0]
    if hour.suffix == ".jsonl" and len(records := records_in(hour)) >= 3:
        hour.write_bytes(lines(records[0], *records[2:]))
        assert "on_edit" in loads.run(files.folder, status=1).stderr
        hour.write_bytes(lines(*records))


@pytest.mark.parametrize("seed", SEEDS)
def test_everyday_work_is_never_refused_and_ends_in_the_right_tables(out, seed):
    rng = random.Random(seed)
    is_keyed = seed % 2 == 0
    files = Arrivals(rng, is_keyed, ROTATIONS[seed % len(ROTATIONS)])
    loads = Loads(out, rng, is_keyed)
    for _ in range(10):
        for _ in range(rng.choice([0, 0, 1, 2])):
            print(files.any_change(), "killed")
            loads.kill(files.folder)
        print([files.any_change() for _ in range(rng.randrange(4))])
        assert loads.run(files.folder).stderr == ""
        assert loads.stored() == files.expected()

        roll = rng.random()
        print(f"roll {roll:.2f}")
        if roll < 0.2:
            files.delete_oldest_hour()
        elif roll < 0.4 and out.tables():
            table = rng.choice(out.tables())
            out.drop(table)
            files.forget_what_is_gone(table)
        elif roll < 0.6 and not is_keyed:
            rng.choice([refuse_a_copy, refuse_an_edit])(loads, files)
            assert loads.stored() == files.expected()


@pytest.mark.parametrize("is_keyed", [False, True])
def test_a_retry_fetches_the_files_again_into_a_fresh_folder(out, is_keyed):
    rng = random.Random(0)
    files = Arrivals(rng, is_keyed, "create")
    for _ in range(5):
        files.add_hour()
    loads = Loads(out, rng, is_keyed)
    shutil.copytree(files.folder, "first", copy_function=shutil.copyfile)
    with Path("first", files.hours()[-2].name).open("ab") as file:
        file.write(b'{"id": "cut off')
    loads.run("first", status=1)
    shutil.rmtree("first")
    shutil.copytree(files.folder, "second", copy_function=shutil.copyfile)
    loads.run("second")
    assert loads.stored() == files.expected()
