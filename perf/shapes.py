"""Seeded records. Each has a `tenant` field to split on and an ISO 8601 `ts` field."""

import random
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

Record = dict[str, Any]
Shape = Callable[[random.Random, int], Record]

WORDS = "amber basket cart delta engine filter garden harbor island jacket kettle lantern".split()  # noqa: SIM905
CITIES = ["Lisbon", "Zürich", "São Paulo", "東京", "Nairobi", "Oslo", "Austin", "Kraków"]


def words(rng: random.Random, count: int) -> str:
    return " ".join(rng.choices(WORDS, k=count))


def head(rng: random.Random, n: int, tenants: int) -> Record:
    """Key, split field (skewed, as tenants are) and time."""
    moment = datetime(2025, 1, 1) + timedelta(milliseconds=n * 37)
    return {
        "id": n,
        "tenant": f"tenant_{int(tenants * rng.random() ** 3):04d}",
        "ts": moment.isoformat(timespec="milliseconds") + "Z",
    }


def events(rng: random.Random, n: int) -> Record:
    """Nested analytics events of about 700 bytes, 100 tenants."""
    return head(rng, n, 100) | {
        "messageId": f"{rng.getrandbits(128):032x}",
        "event": rng.choice(["Page Viewed", "Product Added", "Order Completed"]),
        "userId": f"u{rng.randrange(10**6)}" if rng.random() < 0.7 else None,
        "context": {
            "ip": f"192.0.2.{rng.randrange(256)}",
            "locale": rng.choice(["en-US", "de-CH", "pt-BR", "ja-JP"]),
            "userAgent": f"Mozilla/5.0 (X11; Linux x86_64) Gecko/20100101 Firefox/{rng.randrange(100, 140)}.0",
            "page": {
                "path": "/" + words(rng, 2).replace(" ", "/"),
                "title": words(rng, 4),
                "url": "https://shop.example/" + words(rng, 3).replace(" ", "/"),
            },
            "screen": {"width": rng.choice([390, 1280, 1920]), "height": rng.choice([844, 1080])},
            "geo": {
                "city": rng.choice(CITIES),
                "location": {"lat": round(rng.uniform(-90, 90), 5), "lon": round(rng.uniform(-180, 180), 5)},
            },
        },
        "properties": {
            "orderId": rng.randrange(10**9),
            "total": round(rng.uniform(1, 900), 2),
            "isGift": rng.random() < 0.1,
            "note": words(rng, 5) + (' "rush"\n' if rng.random() < 0.1 else ""),
            "tags": rng.choices(WORDS, k=rng.randrange(1, 4)),
        },
    }


def narrow(rng: random.Random, n: int) -> Record:
    """Flat rows of about 150 bytes, 5,000 tenants."""
    return head(rng, n, 5000) | {"resource": "resource_" + rng.choice(WORDS), "size": rng.randrange(10**5)}


def wide(rng: random.Random, n: int) -> Record:
    """Rows of 300 columns in ten groups, about 5 kB, 20 tenants."""
    values: list[Callable[[], object]] = [
        lambda: rng.randrange(10**6),
        lambda: round(rng.random(), 4),
        lambda: rng.choice(WORDS),
    ]
    return head(rng, n, 20) | {f"group{g}": {f"field{f}": values[f % 3]() for f in range(30)} for g in range(10)}


def optional(rng: random.Random, n: int) -> Record:
    """Rows of about 500 bytes that each have a third of 48 members, 400 tenants."""
    values: list[Callable[[], object]] = [
        lambda: rng.randrange(1000),
        lambda: words(rng, 3),
        lambda: rng.random() < 0.5,
        lambda: f"{rng.getrandbits(48):012x}",
    ]
    groups = {
        name: {f"{word}Value": values[at % 4]() for at, word in enumerate(WORDS) if rng.random() < 0.33}
        for name in ("device", "order", "traits", "utm")
    }
    return head(rng, n, 400) | {name: group for name, group in groups.items() if group}


def reordered(rng: random.Random, n: int) -> Record:
    """`events`, with the members of every object in random order."""

    def shuffle(value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return {name: shuffle(value[name]) for name in rng.sample(list(value), len(value))}

    return dict(shuffle(events(rng, n)))


def escapes(rng: random.Random, n: int) -> Record:
    """Mail of about 2 kB, with quotes, line ends, tabs and backslashes every few words."""
    marks = ['"', "\n", "\r\n", "\t", "\\", '<a href="/x">', "é", ", ", ". "]
    body = "".join(words(rng, rng.randrange(1, 5)) + rng.choice(marks) for _ in range(rng.randrange(20, 180)))
    return head(rng, n, 100) | {"subject": words(rng, 5), "body": body}


def arrays(rng: random.Random, n: int) -> Record:
    """Orders of about 700 bytes, most of it an array of objects."""
    items = [
        {"sku": f"{rng.getrandbits(32):08x}", "name": words(rng, 2), "count": rng.randrange(1, 9)}
        | {"price": round(rng.uniform(1, 90), 2), "tags": rng.choices(WORDS, k=rng.randrange(3))}
        for _ in range(rng.randrange(1, 12))
    ]
    return head(rng, n, 100) | {"currency": "EUR", "items": items}


def deep(rng: random.Random, n: int) -> Record:
    """Twelve levels, with two values on each."""
    level: Record = {}
    for name in WORDS:
        level = {"count": rng.randrange(1000), "label": rng.choice(WORDS)} | ({name: level} if level else {})
    return head(rng, n, 100) | {"tree": level}


def tenants(rng: random.Random, n: int) -> Record:
    """`events` of 10,000 tenants."""
    return events(rng, n) | head(rng, n, 10_000)


def visits(rng: random.Random, n: int) -> Record:
    """Flat rows of about 250 bytes, five tenants."""
    return head(rng, n, 5) | {"path": words(rng, 4), "referrer": words(rng, 6), "seconds": rng.randrange(900)}
