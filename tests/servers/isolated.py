"""`unshare -rn python isolated.py DESCRIPTOR PORT COMMAND...` runs a server that listens on every interface.

Its network namespace has only loopback. The one way in is DESCRIPTOR, a socket that listens outside.
"""

import asyncio
import fcntl
import socket
import struct
import sys
from contextlib import suppress

SIOCSIFFLAGS, IFF_UP = 0x8914, 1


async def copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    while data := await reader.read(1 << 16):
        writer.write(data)
    writer.close()


async def main(descriptor: str, port: str, *command: str) -> None:
    async def forward(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError):
            inner_reader, inner_writer = await asyncio.open_connection("127.0.0.1", port)
            await asyncio.gather(copy(reader, inner_writer), copy(inner_reader, writer))
        writer.close()

    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    async with await asyncio.start_server(forward, sock=socket.socket(fileno=int(descriptor))):
        server = await asyncio.create_subprocess_exec(*command)
        await server.wait()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
