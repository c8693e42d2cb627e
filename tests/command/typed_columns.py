"""Seeded rows with a column of every type, each as sparse and as repetitive as chance has it."""

import json
import struct
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal


def integers(bits):
    edge = 1 << (bits - 1)
    return lambda rng: rng.choice([-edge, edge - 1, 0, rng.randrange(-edge, edge), rng.randrange(-edge, edge)])


def decimals(digits, scale):
    edge = 10**digits - 1
    return lambda rng: Decimal(f"{rng.choice([-edge, edge, 0, rng.randint(-edge, edge)])}E-{scale}")


def single(rng):
    return struct.unpack("f", struct.pack("f", rng.randrange(-4000, 4000) / 8))[0]


def text(rng):
    return "".join(rng.choices("ab\0é日😀", k=rng.choice([0, 1, 7, 8, 9, 40, 200])))


VALUES = {
    "boolean": lambda rng: rng.random() < 0.5,
    "smallint": integers(16),
    "integer": integers(32),
    "bigint": integers(64),
    "real": single,
    "double": lambda rng: rng.choice([0.0, -0.0, 5e-324, -1.7976931348623157e308, rng.random(), rng.random()]),
    "numeric(2,1)": decimals(2, 1),
    "numeric(7,0)": decimals(7, 0),
    "numeric(19,4)": decimals(19, 4),
    "numeric(38,18)": decimals(38, 18),
    "text": text,
    "date": lambda rng: date(1600, 1, 1) + timedelta(days=rng.randrange(3_000_000)),
    "timestamp": lambda rng: datetime(1901, 1, 1, tzinfo=timezone.utc) + timedelta(microseconds=rng.randrange(10**16)),
}
COLUMN_TYPES = {f"c{number}": kind for number, kind in enumerate([*VALUES, *VALUES, "text", "bigint"])}


def random_rows(rng, count):
    """Without their nulls."""
    rows = [{"id": n} for n in range(count)]
    for name, kind in COLUMN_TYPES.items():
        share, variety = rng.choice([1, 1, 0.5, 0.02]), rng.choice([1, 2, 300, None])
        pool = [VALUES[kind](rng) for _ in range(variety or 0)]
        for row in rows:
            if rng.random() < share:
                row[name] = rng.choice(pool) if pool else VALUES[kind](rng)
    return rows


def as_json_lines(rows):
    def spell(value):
        return value.isoformat() if isinstance(value, date) else f"{value:f}"

    return "".join(json.dumps(row, default=spell) + "\n" for row in rows).encode()
