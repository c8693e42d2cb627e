"""A relay on loopback to a PostgresServer, which can change a query or break the connection at one."""

import socket
import threading
from collections.abc import Callable
from contextlib import suppress

from postgres_server import PostgresServer


class LoseQueryError(Exception):
    """The client is cut off. The server never gets the query, and is not told."""


class LoseReplyError(Exception):
    """The server runs the query, and the client is cut off in place of the reply."""


class PostgresRelay:
    """`on_query` gets the text of each simple query, and returns the text to send or raises one of the above."""

    def __init__(self, server: PostgresServer, on_query: Callable[[bytes], bytes]) -> None:
        self.server, self.on_query = server, on_query
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.is_refusing = False
        self.sockets = [self.listener]
        threading.Thread(target=self._accept, daemon=True).start()

    def url(self, database: str) -> str:
        return f"postgresql://loader@127.0.0.1:{self.port}/{database}?sslmode=disable&gssencmode=disable"

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                client = self.listener.accept()[0]
                if self.is_refusing:
                    client.close()
                    continue
                client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                server = socket.socket(socket.AF_UNIX)
                server.connect(str(self.server.socket))
                self.sockets += [client, server]
                is_reply_lost = threading.Event()
                for direction in (self._forward, self._answer):
                    threading.Thread(target=direction, args=(client, server, is_reply_lost), daemon=True).start()

    def _forward(self, client: socket.socket, server: socket.socket, is_reply_lost: threading.Event) -> None:
        with suppress(OSError), client.makefile("rb") as messages:
            kind = b""  # The first message has none.
            while size := messages.read(4):
                body = messages.read(int.from_bytes(size, "big") - 4)
                try:
                    body = self.on_query(body[:-1]) + b"\0" if kind == b"Q" else body
                except LoseQueryError:
                    client.shutdown(socket.SHUT_RDWR)
                    return
                except LoseReplyError:
                    is_reply_lost.set()
                server.sendall(kind + (len(body) + 4).to_bytes(4, "big") + body)
                kind = messages.read(1)
            server.shutdown(socket.SHUT_RDWR)

    @staticmethod
    def _answer(client: socket.socket, server: socket.socket, is_reply_lost: threading.Event) -> None:
        with suppress(OSError):
            while (data := server.recv(65536)) and not is_reply_lost.is_set():
                client.sendall(data)
            client.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        for own in self.sockets:
            with suppress(OSError):
                own.shutdown(socket.SHUT_RDWR)
            own.close()
