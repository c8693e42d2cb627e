"""Seeded events whose members drift in name and type, and a check that a table has lost none of their values."""

import json
import re
from datetime import datetime, timezone
from decimal import Decimal

NAMES = ["a", "b", "a_b", "aB", "c", "list", "at", "xmin", "n"]
SCALARS = [
    *["0", "1", "-7", "1.0", "3.7", "1e3", "1e-320", "1e400", "0.1234567890123456789", "true", "false", "null"],
    *map(str, [2**53 + 1, 2**63 - 1, -(2**63), 2**63, 10**30]),
    *map(json.dumps, ["", "12", "007", "1.5", "true", "n/a", "é\n", "\0", "\\u0000", "\udc00", "2024-01-02"]),
    *map(json.dumps, ["2024-01-02T03:04:05Z", "1969-12-31T23:59:59.5-05:30", "2024-01-02T03:04:05.1234567Z"]),
]


def random_events(rng, count):
    def value(depth):
        roll = rng.random()
        if roll < 0.15 and depth < 2:
            return "{" + members(depth + 1) + "}"
        if roll < 0.25:
            return "[" + ",".join(rng.choices(SCALARS, k=rng.randrange(3))) + "]"
        return rng.choice(SCALARS[: rng.choice([3, 6, len(SCALARS)])])

    def members(depth):
        return ",".join(f'"{name}":{value(depth)}' for name in rng.sample(NAMES, rng.randint(1, 4)))

    return "".join(f'{{"id":{n},"tenant":"t{rng.randrange(3)}",{members(0)}}}\n' for n in range(count)).encode()


def leaves(value, path=()):
    if isinstance(value, dict):
        for name, member in value.items():
            yield from leaves(member, (*path, re.sub("([A-Z])", r"_\1", name).lower()))
    elif value is not None:
        yield "_".join(path), value


def is_same(stored, original):
    if isinstance(stored, float):
        stored = Decimal(repr(stored))
    if isinstance(stored, datetime):
        exact = isinstance(original, str) and not re.search(r"\.\d{7}", original)
        moment = datetime.fromisoformat(original) if exact else None
        return exact and stored == moment.replace(tzinfo=moment.tzinfo or timezone.utc)
    if isinstance(stored, str) == isinstance(original, str):
        return stored == original
    text, other = (stored, original) if isinstance(stored, str) else (original, stored)
    return json.loads(text, parse_float=Decimal) == other


def assert_recoverable(event, row, column_name=lambda name: name):
    """Each value is found once, in its column or among the unmapped values of that column."""
    unmapped = list(row.get("_unmapped_data", {}).items())
    placed = set()
    for path, original in leaves(event):
        column = column_name(path)
        kept = [item for item in unmapped if item[0].split("#")[0] == column and repr(item[1]) == repr(original)]
        if kept:
            unmapped.remove(kept[0])
        else:
            assert column not in placed, (event, row)
            assert is_same(row.get(column), original), (event, row)
            placed.add(column)
    assert not unmapped, (event, row)
