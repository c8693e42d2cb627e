"""An HTTP server on loopback whose replies come from a Python method."""

import json
import threading
from dataclasses import dataclass, field
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit


@dataclass
class Request:
    method: str
    target: str
    headers: dict[str, str]
    body: bytes
    client_port: int

    @property
    def path(self) -> str:
        return unquote(urlsplit(self.target).path)

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(urlsplit(self.target).query))


@dataclass
class Reply:
    status: int
    body: Any = b""  # Anything but bytes is sent as JSON.
    headers: dict[str, str] = field(default_factory=dict)


HANG_UP = Reply(0)


class FakeServer:
    def __init__(self) -> None:
        self.requests: list[Request] = []
        # A test's own handler, asked first. It returns a Reply, or None to leave the request to `answer`.
        self.intercept: Any = lambda request: None
        fake = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def serve(self) -> None:
                headers = {name.lower(): value for name, value in self.headers.items()}
                body = self.rfile.read(int(headers.get("content-length", 0)))
                request = Request(self.command, self.path, headers, body, self.client_address[1])
                fake.requests.append(request)
                reply = fake.intercept(request) or fake.answer(request)
                if reply is HANG_UP:
                    self.close_connection = True
                    return
                data = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
                self.send_response_only(reply.status)
                for name, value in (reply.headers | {"content-length": str(len(data))}).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(data)

            do_GET = do_PUT = do_POST = do_DELETE = serve

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.endpoint = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()

    def answer(self, request: Request) -> Reply:
        raise NotImplementedError

    def close(self) -> None:
        self.server.shutdown()
        self.server.server_close()


class Relay(FakeServer):
    """Stands before a real server, so that a test can watch requests and make some fail."""

    def __init__(self, endpoint: str) -> None:
        super().__init__()
        self.behind = urlsplit(endpoint).netloc

    def connect(self) -> HTTPConnection:
        return HTTPConnection(self.behind)

    def answer(self, request: Request) -> Reply:
        connection = self.connect()
        connection.request(request.method, request.target, request.body or None, request.headers)
        response = connection.getresponse()
        headers = {name.lower(): value for name, value in response.getheaders() if name.lower() != "transfer-encoding"}
        reply = Reply(response.status, response.read(), headers)
        connection.close()
        return reply
