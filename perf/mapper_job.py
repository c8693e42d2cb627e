"""Stream maps on `events`, beside meltano-map-transform: whole process against whole process."""

import json
import sys
from itertools import zip_longest
from pathlib import Path

from measuring import DATA, NOWHERE, PROGRAM, Command, medians, process_seconds, records

PEER = "meltano-map-transform"
FLATTENING = {"flattening_enabled": True, "flattening_max_depth": 9}

# Each with whether it flattens too.
MAPS: dict[str, tuple[dict[str, str | None] | None, bool]] = {
    "flatten": (None, True),
    "scrub and flatten": (
        {
            "__filter__": "event != 'Page Viewed'",
            "messageId": "md5(messageId)",
            "customer": "tenant",
            "tenant": None,
            "userId": None,
        },
        True,
    ),
    "strings": (
        {
            "slug": "event.lower().replace(' ', '-')",
            "section": "context.page.path.split('/')[1].title()",
            "label": "f\"{tenant[-4:]}:{id:08d}:{context['geo']['city'].upper()}\"",
            "digits": "''.join(c for c in messageId if c.isdigit())[:8]",
            "tags": "', '.join(tag.capitalize() for tag in properties['tags'])",
        },
        False,
    ),
    "decimals": (
        {
            "gross": "float(properties.total * config.tax)",
            "third": "str(properties.total / 3)",
            "cents": "int(properties.total * 100)",
            "shown": "f'{properties.total * config.tax:,.2f}'",
            "north": "bool(context.geo.location.lat + config.tax > 0)",
        },
        False,
    ),
    "datetimes": (
        {
            "day": "datetime.datetime.fromisoformat(ts).date()",
            "due": "datetime.datetime.fromisoformat(ts) + datetime.timedelta(days=30)",
            "hour": "str(datetime.datetime.strptime(ts, '%Y-%m-%dT%H:%M:%S.%f%z').strftime('%a %H:00'))",
            "epoch": "float(datetime.datetime.fromisoformat(ts).timestamp())",
        },
        False,
    ),
}


def measure(name: str, path: Path, runs: int) -> dict[str, str]:
    entry, flattens = MAPS[name]
    config = {"stream_maps": {} if entry is None else {"events": entry}, "stream_map_config": {"tax": 1.19}}
    config_path = DATA / "mapper.json"
    config_path.write_text(json.dumps(config | (FLATTENING if flattens else {})))
    ours: Command = [PROGRAM, "--config", config_path]
    theirs: Command = [Path(sys.executable).with_name(PEER), "--config", config_path]

    outputs = [DATA / "ours.out", DATA / "peer.out"]
    for command, output in zip([ours, theirs], outputs, strict=True):
        process_seconds(command, path, output)
    for number, (own, other) in enumerate(zip_longest(*map(records, outputs)), 1):
        if own != other:
            sys.exit(f"record {number} differs under {name}:\n  ours: {own}\n  {PEER}: {other}")
    peer = process_seconds(theirs, path)  # Once: it takes a hundred times as long.
    seconds = medians(
        {
            "ours": lambda: process_seconds(ours, path),
            "our start": lambda: process_seconds(ours, NOWHERE),
            "their start": lambda: process_seconds(theirs, NOWHERE),
        },
        runs,
    )
    for output in outputs:
        output.unlink()
    return {
        "distributary (s)": f"{seconds['ours']:.3f}",
        f"{PEER} (s)": f"{peer:.1f}",
        "**Times its speed**": f"**{peer / seconds['ours']:.0f}**",
        "Our start-up (ms)": f"{1000 * seconds['our start']:.1f}",
        "Its start-up (ms)": f"{1000 * seconds['their start']:.0f}",
    }
