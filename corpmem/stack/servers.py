"""Starting and stopping the two server processes."""

import ctypes
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from corpmem.stack import places, programs
from corpmem.stack.places import Places

_PR_SET_PDEATHSIG = 1
Process = subprocess.Popen[bytes]

POSTGRES_SETTINGS = {
    "listen_addresses": "",
    "unix_socket_permissions": "0700",
    "shared_buffers": "256MB",
    "maintenance_work_mem": "128MB",
    "random_page_cost": "1.1",
    # A failed statement and its details hold people's words.
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
    "log_checkpoints": "off",
}


def create_cluster(where: Places) -> None:
    """Built aside and renamed, so that a start that is cut off leaves nothing half made."""
    cluster, draft = _cluster(where), where.data / "draft"
    if cluster.exists():
        return
    shutil.rmtree(draft, ignore_errors=True)
    # The socket's folder admits its owner alone, which is why no password is needed.
    options = ["--username=corpmem", "--auth=trust", "--encoding=UTF8", "--locale=C"]
    options += ["--locale-provider=builtin", "--builtin-locale=C.UTF-8", f"--lc-ctype={_utf8_locale()}"]
    if _spawn([_program("initdb"), "-D", draft, *options], signal.SIGTERM).wait():
        raise SystemExit("initdb failed.")
    draft.rename(cluster)


def start_postgres(where: Places) -> Process:
    settings = POSTGRES_SETTINGS | {"unix_socket_directories": str(where.sockets)}
    options = [f"--{name}={value}" for name, value in settings.items()]
    return _spawn([_program("postgres"), "-D", _cluster(where), *options], signal.SIGINT)


def start_broker(where: Places) -> Process:
    """It keeps nothing on disk: a wake-up that is lost is sent again within seconds."""
    options = ["--port", "0", "--unixsocket", str(where.sockets / "valkey.sock"), "--unixsocketperm", "700"]
    options += ["--save", "", "--dir", str(where.sockets), "--loglevel", "warning"]
    return _spawn([programs.broker_program(), *options], signal.SIGTERM)


def stop(process: Process) -> None:
    process.send_signal(signal.SIGINT)  # PostgreSQL's fast shutdown; Valkey takes it too
    try:
        process.wait(timeout=60)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


def _cluster(where: Places) -> Path:
    return where.data / "18"


def _program(name: str) -> Path:
    return programs.prefix() / "bin" / name


def _utf8_locale() -> str:
    """Full-text and trigram search take their idea of a letter from it."""
    return "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"


def _spawn(command: Sequence[str | Path], parting_signal: int) -> Process:
    def end_with_parent() -> None:
        if sys.platform == "linux":
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, parting_signal)

    account = places.server_account()
    return subprocess.Popen(
        command,
        cwd="/",
        env={"PATH": os.defpath, "LC_ALL": "C"},
        stdin=subprocess.DEVNULL,
        user=account.pw_uid if account else None,
        group=account.pw_gid if account else None,
        extra_groups=[] if account else None,
        preexec_fn=end_with_parent,
    )
