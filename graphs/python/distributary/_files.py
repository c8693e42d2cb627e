"""File objects as inputs and outputs. Only the calling thread touches them, so Ctrl-C interrupts one that stalls."""

import errno
import io
import os
import select
from collections import deque
from collections.abc import Iterable
from typing import Any, Protocol

from distributary import _native
from distributary._pipeline import PathName, native_path

BLOCK_BYTES = 256 << 10


class Readable(Protocol):
    def read(self, size: int, /) -> bytes | str | None: ...


class Writable(Protocol):
    def write(self, data: Any, /) -> object: ...


Input = PathName | bytes | bytearray | memoryview | Readable
Inputs = Input | Iterable[Input]


class Feeder:
    """Copies each file object among the inputs, in its turn, into a pipe that the run reads."""

    def __init__(self, inputs: Inputs) -> None:
        self._files: deque[tuple[Readable, _native.Pipe]] = deque()
        self._block = b""
        self._sent = 0
        is_one = isinstance(inputs, str | bytes | bytearray | memoryview) or hasattr(inputs, "read")
        items = inputs if isinstance(inputs, Iterable) and not is_one else [inputs]
        self.native_inputs = tuple(self._adopt(item, number) for number, item in enumerate(items, 1))

    def _adopt(self, item: Any, number: int) -> bytes | tuple[bytes, bytes] | _native.Pipe:
        if isinstance(item, str | os.PathLike):
            return native_path(item)
        name = getattr(item, "name", None)
        label = os.fsencode(name if name and isinstance(name, str | bytes | os.PathLike) else f"<input {number}>")
        if isinstance(item, bytes | bytearray | memoryview):
            return bytes(item), label
        if not hasattr(item, "read"):
            raise TypeError(f"an input must be a path, bytes or a file object, not {type(item).__name__}")
        pipe = _native.Pipe(label)
        self._files.append((item, pipe))
        return pipe

    def feed_or_wait(self, run: _native.Run) -> None:
        """Moves some bytes on, or returns as soon as the run has something to report."""
        if not self._files:
            _wait({run.fileno(): select.POLLIN})
            return
        file, pipe = self._files[0]
        if self._sent < len(self._block):
            if pipe.fileno() in _wait({run.fileno(): select.POLLIN, pipe.fileno(): select.POLLOUT}):
                count = pipe.offer(self._block, self._sent)
                if count is None:
                    self._files.clear()
                self._sent += count or 0
            return
        source = _own_descriptor(file)
        if source is not None and source not in _wait({run.fileno(): select.POLLIN, source: select.POLLIN}):
            return
        self._block, self._sent = _read_some(file), 0
        if not self._block:
            pipe.close()
            self._files.popleft()


def _wait(wanted: dict[int, int]) -> list[int]:
    poller = select.poll()
    for descriptor, events in wanted.items():
        poller.register(descriptor, events)
    # A signal that another thread received does not end the wait, so Python must get a turn now and then.
    return [descriptor for descriptor, _ in poller.poll(100)]


def _own_descriptor(file: object) -> int | None:
    """The descriptor that tells when `file` can be read. One behind TLS or a decompressor does not."""
    layer: Any = file
    for wrapper, inside in ((io.TextIOWrapper, "buffer"), (io.BufferedReader, "raw")):
        if type(layer) is wrapper:
            layer = getattr(layer, inside)
    return layer.fileno() if type(layer) is io.FileIO else None


def _read_some(file: Readable) -> bytes:
    # read1 does not wait for a whole block. A class that inherits it need not support it.
    data = file.read1(BLOCK_BYTES) if type(file) is io.BufferedReader else file.read(BLOCK_BYTES)
    if data is None:
        raise BlockingIOError(errno.EAGAIN, "the input is non-blocking and has no data; pass one that waits")
    if isinstance(data, str):
        return data.encode(errors="surrogateescape")
    return data if isinstance(data, bytes) else memoryview(data).tobytes()


def write_messages(file: Writable, lines: bytes) -> None:
    """Flushes too, so that a reader sees each STATE when it is due."""
    if isinstance(file, io.RawIOBase):
        rest = memoryview(lines)
        while rest:
            count = file.write(rest)
            if count is None:
                _wait({file.fileno(): select.POLLOUT})
            rest = rest[count:]
    else:
        file.write(lines.decode() if isinstance(file, io.TextIOBase) or hasattr(file, "encoding") else lines)
    if hasattr(file, "flush"):
        file.flush()
