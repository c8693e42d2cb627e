#!/usr/bin/env python3
"""Runs `distributary export --event - FLAGS...` for each call of a lakeFS webhook, one at a time.

    HOOK_TOKEN=... webhook.py HOST:PORT FLAGS...

It speaks plain HTTP, so keep it on a private network or behind a proxy that adds TLS.
"""

import hmac
import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

LARGEST_EVENT = 1 << 20


class Hook(BaseHTTPRequestHandler):
    timeout = 30

    def do_POST(self):
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal() or int(length) > LARGEST_EVENT:
            return self.reply(400, b"the body is missing or too long\n")
        event = self.rfile.read(int(length))
        if not hmac.compare_digest(self.headers.get("X-Hook-Token", "").encode(), token.encode()):
            return self.reply(403, b"X-Hook-Token is wrong\n")
        done = subprocess.run(["distributary", "export", "--event", "-", *flags], input=event, capture_output=True)
        sys.stderr.buffer.write(done.stderr)
        self.reply(200 if done.returncode == 0 else 500, done.stdout + done.stderr)

    def reply(self, status, text):
        self.send_response(status)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text)


if __name__ == "__main__":
    token = os.environ.get("HOOK_TOKEN")
    if not token or len(sys.argv) < 2:
        sys.exit(__doc__)
    (host, _, port), flags = sys.argv[1].rpartition(":"), sys.argv[2:]
    server = HTTPServer((host or "127.0.0.1", int(port)), Hook)
    print(f"Listening at http://{server.server_address[0]}:{server.server_port}", flush=True)
    server.serve_forever()
