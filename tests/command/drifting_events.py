"""Seeded events whose members drift in name and type, and a check that a table has lost none of their values."""

import json
import re
from datetime import date, datetime, timezone
from decimal import Decimal

NAMES = ["a", "b", "a_b", "aB", "c", "list", "at", "xmin", "n", "+1", "-1", "_sdc_table_version"]
SCALARS = [
    *["0", "1", "-7", "1.0", "3.7", "1e3", "1e-320", "1e400", "0.1234567890123456789", "true", "false", "null"],
    *map(str, [2**53 + 1, 2**63 - 1, -(2**63), 2**63, 10**30]),
    *map(json.dumps, ["", "12", "007", "1.5", "true", "n/a", "é\n", "\0", "\\u0000", "\udc00", "2024-01-02"]),
    *map(json.dumps, ["2024-01-02T03:04:05Z", "1969-12-31T23:59:59.5-05:30", "2024-01-02T03:04:05.1234567Z"]),
    *map(json.dumps, ["2024-01-03", "2024-01-02 03:04:05+01", "19.90"]),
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


def shuffled(rng, events):
    """The same lines, with the members of every object in another order."""

    class Digits(str):
        pass

    def text(value):
        if isinstance(value, dict):
            members = rng.sample(list(value.items()), len(value))
            return "{" + ",".join(f"{json.dumps(name)}:{text(member)}" for name, member in members) + "}"
        if isinstance(value, list):
            return "[" + ",".join(map(text, value)) + "]"
        return value if isinstance(value, Digits) else json.dumps(value)

    return "".join(text(json.loads(line, parse_float=Digits)) + "\n" for line in events.splitlines()).encode()


def owners(out, table="events"):
    """The comment of each column that has one."""
    if out.output["type"] == "delta":
        found = [(field["name"], field["metadata"].get("comment")) for field in out.fields(table)]
    else:
        found = out.query(
            "SELECT attname, col_description(attrelid, attnum) FROM pg_attribute "
            "WHERE attrelid = quote_ident(%s)::regclass AND attnum > 0",
            table,
        )
    return {column: comment for column, comment in found if comment}


def leaves(value, path=()):
    if isinstance(value, dict):
        for name, member in value.items():
            yield from leaves(member, (*path, name))
    elif value is not None:
        yield ".".join(path), value


def is_same(stored, original):
    if isinstance(stored, float):
        stored = Decimal(repr(stored))
    if isinstance(stored, datetime):
        exact = isinstance(original, str) and not re.search(r"\.\d{7}", original)
        moment = datetime.fromisoformat(original) if exact else None
        return exact and stored == moment.replace(tzinfo=moment.tzinfo or timezone.utc)
    if isinstance(stored, date):
        return stored.isoformat() == original
    if isinstance(stored, str) == isinstance(original, str):
        return stored == original
    text, other = (stored, original) if isinstance(stored, str) else (original, stored)
    return json.loads(text, parse_float=Decimal) == other


def assert_recoverable(event, row, owner_of):
    """Each value is in the column of its path or of a twin, or unmapped; and the row has no other value."""
    unmapped = row.get("_unmapped_data", {})
    without_column = {name: value for name, value in unmapped.items() if name not in owner_of}
    used = {"_unmapped_data"}
    for path, original in leaves(event):
        twins = [name for name, owner in owner_of.items() if owner.replace("aB", "a_b") == path.replace("aB", "a_b")]
        found = [
            name
            for name in [*twins, *without_column]
            if (repr(unmapped[name]) == repr(original) if name in unmapped else is_held(row.get(name), original))
        ]
        assert found, (path, event, row)
        used.update(found)
    assert used >= {*row, *unmapped}, (event, row)


def is_held(stored, original):
    try:
        return stored is not None and is_same(stored, original)
    except (ValueError, TypeError):  # It is a twin's value, of another kind.
        return False
