"""PgBouncer from the system's packages, in transaction mode, on a socket beside that of a PostgresServer."""

import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

from loopback import UnavailableError, wait_for_start
from postgres_server import PostgresServer


class PgBouncer:
    def __init__(self, server: PostgresServer, pool_size: int, **settings: float) -> None:
        program = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")
        if not program:
            raise UnavailableError("pgbouncer is not installed")
        self.folder = Path(tempfile.mkdtemp(dir=server.folder))
        if server.owner:
            shutil.chown(self.folder, server.owner)
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host={server.folder} port=5432 user=loader\n"
            f"[pgbouncer]\nunix_socket_dir = {self.folder}\nlisten_port = 5432\nauth_type = any\n"
            # In turn, so that two transactions of a client seldom get the same session.
            f"pool_mode = transaction\ndefault_pool_size = {pool_size}\nserver_round_robin = 1\n"
            + "".join(f"{name} = {value}\n" for name, value in settings.items())
        )
        log = self.folder / "log"
        with log.open("wb") as errors:
            self.process = subprocess.Popen(
                [program, "pgbouncer.ini"], cwd=self.folder, user=server.owner, stderr=errors
            )
        wait_for_start(self.process, log, self._knock)

    def _knock(self) -> None:
        with socket.socket(socket.AF_UNIX) as client:
            client.connect(str(self.folder / ".s.PGSQL.5432"))

    def url(self, database: str) -> str:
        return f"postgresql://loader@/{database}?host={self.folder}"

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
