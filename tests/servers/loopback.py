"""What the servers of the tests share: free ports on loopback, and waiting for a start."""

import socket
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

INSTALLED = Path(__file__).resolve().parents[2] / "build/servers"


class UnavailableError(Exception):
    """This machine cannot run the server. The message says why."""


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def wait_for_start(process: subprocess.Popen[bytes], log: Path, ask: Callable[[], object]) -> None:
    """Calls `ask` until it raises no OSError."""
    deadline = time.monotonic() + 180
    while True:
        try:
            ask()
            return
        except OSError as failure:
            if process.poll() is not None or time.monotonic() > deadline:
                process.kill()
                raise RuntimeError(f"the server did not start:\n{log.read_text()[-4000:]}") from failure
            time.sleep(0.2)
