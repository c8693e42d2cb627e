"""A seeded archive of many files, in which each depends on those before it."""

import gzip
import json
from pathlib import Path

from destination import activate
from drifting_events import random_events
from harness import lines, schema


def write_drifting_archive(rng, folder, files, bad_lines):
    Path(folder).mkdir()
    declared = set()
    version = None

    def declare(stream):
        declared.add(stream)
        message = schema(stream, **{name: rng.choice(["integer", "string"]) for name in rng.sample("abcn", 2)})
        return lines(message | {"key_properties": ["id"] if stream == "keyed" else []})

    def body(number):
        event = json.dumps({"id": rng.randrange(60), "tenant": f"t{rng.randrange(1 + number)}"})[:-1].encode()
        if rng.random() < 0.1:
            return event + b',"_sdc_deleted_at":"2026-01-01T00:00:00Z"}'
        return event + b"," + random_events(rng, 1).rstrip().split(b",", 2)[2]

    for number in range(files):
        text = b""
        for _ in range(rng.randrange(1, 40)):
            stream, roll = rng.choice(["keyed", "plain"]), rng.random()
            envelope = {"type": "RECORD", "stream": stream} | ({"version": version} if version else {})
            if stream not in declared or roll < 0.03:
                text += declare(stream)
            elif roll < 0.045:
                text += lines(activate(version or 1, stream))
                version = rng.choice([None, number + 2])
            elif roll < 0.07:
                text += lines({"type": "STATE", "value": {"at": len(text), "file": number}})
            elif roll < 0.09:
                rows = Path(f"{folder}-{number}-{len(text)}.jsonl").resolve()
                rows.write_bytes(b"".join(body(number) + b"\n" for _ in range(3)))
                text += lines(envelope | {"type": "BATCH", "encoding": {"format": "jsonl"}, "manifest": [str(rows)]})
            elif roll < 0.11 and bad_lines:
                text += rng.choice([lines(envelope)[:-2] + b',"record":{"id":\n', declare(stream)[:50] + b"\n"])
            else:
                text += lines(envelope)[:-2] + b',"record":' + body(number) + b"}" + rng.choice([b"\n"] * 9 + [b""])
        packed = rng.random() < 0.3
        Path(folder, f"{number:02}.singer").write_bytes(gzip.compress(text) if packed else text)
