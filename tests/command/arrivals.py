"""A folder in which files arrive as they do in real life, and the rows that its tables must hold."""

import gzip
import os
import shutil
from pathlib import Path

from harness import lines, parse

ROTATIONS = ["create", "copytruncate", "compress", "delaycompress", "dateext"]


def records_in(path):
    data = path.read_bytes()
    return parse(gzip.decompress(data) if path.suffix == ".gz" else data)


def compress(path):
    """As gzip does, which keeps the time."""
    packed = path.with_name(path.name + ".gz")
    packed.write_bytes(gzip.compress(path.read_bytes()))
    shutil.copystat(path, packed)
    path.unlink()


class Arrivals:
    """Each producer has keys of its own, so the order among producers is of no account."""

    def __init__(self, rng, is_keyed, rotation):
        self.rng, self.is_keyed, self.rotation = rng, is_keyed, rotation
        self.folder = Path("in0")
        self.folder.mkdir()
        self.arrived = []
        self.serial = 0
        self.snapshots = [self.new_records("snapshot", range(12), arrive=False) for _ in range(2)]
        self.add_hour()

    def new_records(self, producer, keys=None, arrive=True):
        records = []
        for key in keys or self.rng.choices(range(20), k=self.rng.choice([1, 3, 15, 60])):
            self.serial += 1
            records.append({"id": f"{producer}-{key}", "tenant": f"t{key % 3}", "n": self.serial})
        self.arrived += records if arrive else []
        return records

    def next_name(self, pattern):
        self.serial += 1
        return self.folder / pattern.format(self.serial)

    def hours(self):
        return sorted(self.folder.glob("hour-*"))

    def expected(self):
        """The values of n, by table."""
        tables = {}
        for record in {r["id"]: r for r in self.arrived}.values() if self.is_keyed else self.arrived:
            tables.setdefault(record["tenant"] + "_events", []).append(record["n"])
        return {table: sorted(numbers) for table, numbers in tables.items()}

    # These may happen at any time.

    def add_hour(self):
        self.next_name("hour-{:06}.jsonl").write_bytes(lines(*self.new_records("hour")))

    def add_quiet_hour(self):
        self.next_name("hour-{:06}.jsonl").touch()

    def extend_hour(self):
        if (last := self.hours()[-1]).suffix == ".jsonl":
            with last.open("ab") as file:
                file.write(lines(*self.new_records("hour")))

    def compress_hour(self):
        if (hour := self.rng.choice(self.hours())).suffix == ".jsonl":
            compress(hour)

    def log(self):
        with (self.folder / "app.log").open("ab") as file:
            file.write(lines(*self.new_records("log")))

    def rotate(self):
        self.log()
        live = self.folder / "app.log"
        if self.rotation == "dateext":
            live.rename(self.next_name("app.log-2025{:06}"))
        else:
            for old in sorted(self.folder.glob("app.log.*"), key=lambda path: -int(path.name.split(".")[2])):
                number = int(old.name.split(".")[2])
                moved = old.rename(old.with_name(old.name.replace(f".{number}", f".{number + 1}")))
                if self.rotation == "delaycompress" and number == 1:
                    compress(moved)
            first = self.folder / "app.log.1"
            shutil.copyfile(live, first) if self.rotation == "copytruncate" else live.rename(first)
            if self.rotation == "compress":
                compress(first)
        live.write_bytes(b"")

    def add_snapshot(self):
        if self.is_keyed:
            snapshot = self.rng.choice(self.snapshots)
            self.next_name("snapshot-{:06}.jsonl").write_bytes(lines(*snapshot))
            self.arrived += snapshot

    def overwrite_export(self):
        if self.is_keyed:
            (self.folder / "export.jsonl").write_bytes(lines(*self.new_records("export", range(6))))

    def move_folder(self):
        self.folder = self.folder.rename(f"in{self.next_name('{}').name}")

    def touch(self):
        os.utime(self.rng.choice(self.hours()))

    def any_change(self):
        changes = [self.add_hour, self.add_quiet_hour, self.extend_hour, self.compress_hour, self.log, self.rotate]
        changes += [self.rotate, self.add_snapshot, self.overwrite_export, self.move_folder, self.touch]
        change = self.rng.choice(changes)
        change()
        return change.__name__

    # These need every file to have been loaded.

    def delete_oldest_hour(self):
        if len(self.hours()) > 1:
            self.hours()[0].unlink()

    def forget_what_is_gone(self, table):
        present = {record["n"] for path in self.folder.iterdir() for record in records_in(path)}
        self.arrived = [r for r in self.arrived if r["tenant"] + "_events" != table or r["n"] in present]
