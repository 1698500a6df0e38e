"""A command's share in a home's servers: the first one in starts them, and the last one out stops them."""

import socket
import subprocess
import sys
import time
from typing import Self

import psycopg

from corpmem.stack import programs
from corpmem.stack.file_locks import LockFile
from corpmem.stack.places import DATABASE_NAME, Places
from foundation.errors import CorpmemError

START_SECONDS = 120


class EmbeddedServers:
    def __init__(self, where: Places) -> None:
        self.where = where
        self._control = LockFile(where.run / "control.lock")
        self._users = LockFile(where.run / "users.lock")
        self._keeper_alive = LockFile(where.run / "keeper.lock")
        self._keeper: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        programs.install()
        with self._control:
            self._users.take(shared=True)
        try:
            self.ensure_running()
        except BaseException:
            self._users.release()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        with self._control:
            self._users.release()
            if self._users.is_free():
                with self._keeper_alive:
                    pass
            # If the keeper has got the lock first, this waits until it has stopped the servers.
            self._users.take(shared=True)
            self._users.release()

    def ensure_running(self) -> None:
        with self._control:
            if self._keeper_alive.is_free():
                self._start_keeper()
                self._wait_until_ready()

    def _start_keeper(self) -> None:
        self.where.make_data_folder()
        self.where.make_socket_folder()
        with self.where.log.open("ab") as log:
            # In a session of its own, so that Ctrl-C in one terminal leaves another's servers running.
            self._keeper = subprocess.Popen(
                [sys.executable, "-P", "-m", "corpmem.stack.keeper", str(self.where.home)],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def _wait_until_ready(self) -> None:
        deadline = time.monotonic() + START_SECONDS
        while self._keeper and self._keeper.poll() is None and time.monotonic() < deadline:
            try:
                self._create_database()
                with socket.socket(socket.AF_UNIX) as broker:
                    broker.connect(str(self.where.sockets / "valkey.sock"))
            except (psycopg.OperationalError, OSError):
                time.sleep(0.05)
            else:
                return
        lines = self.where.log.read_text(errors="replace").strip().splitlines() or [""]
        cause = next(
            (line for line in reversed(lines[-20:]) if "FATAL" in line or "error" in line), lines[-1]
        )
        raise CorpmemError(f"The embedded servers did not start ({cause}). Their log is {self.where.log}.")

    def _create_database(self) -> None:
        with psycopg.connect(self.where.database_url, dbname="postgres", autocommit=True) as server:
            if not server.execute("SELECT 1 FROM pg_database WHERE datname = %s", [DATABASE_NAME]).fetchone():
                server.execute(f"CREATE DATABASE {DATABASE_NAME}")
