"""An empty instance for the length of one command, which shares no data and no server with the user's own."""

import os
import shutil
import signal
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import yaml

from corpmem import instance
from corpmem.stack import places, programs
from corpmem.stack.embedded import EmbeddedServers
from foundation.config import Config
from foundation.config.loading import ROOT_KEY

# libpq and Celery read variables of their own, some of which win over the address that they are given.
OTHER_SERVERS = ("DATABASE_URL", "CELERY_", "PG")
ENDINGS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@contextmanager
def opened(settings: Config) -> Iterator[None]:
    """In place of `instance.opened`: Django is set up once, so the process can open no other instance."""
    if signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    programs.install()
    stack = ExitStack()
    try:
        # Servers that are cut off as they start would go on writing to a folder that is being removed.
        with _interruptions_put_off():
            home = _make_home()
            stack.callback(shutil.rmtree, home)
            _move_in(home, settings)
            stack.enter_context(EmbeddedServers(instance.prepare_home()))
        stack.enter_context(instance.opened())
        yield
    finally:
        with _interruptions_put_off():
            stack.close()


def _make_home() -> Path:
    """Where PostgreSQL's account can reach it, since otherwise its data would be put outside the home."""
    parent = Path(tempfile.gettempdir()).resolve()
    home = Path(tempfile.mkdtemp("", "corpmem-scratch-", parent if places.is_reachable(parent) else "/tmp"))
    if places.server_account():
        home.chmod(0o711)
    return home


def _move_in(home: Path, settings: Config) -> None:
    config_path = home / "instance.yaml"
    config_path.touch(mode=0o600)
    config_path.write_text(yaml.safe_dump({ROOT_KEY: settings.model_dump(mode="json")}, sort_keys=False))
    for name in [name for name in os.environ if name.startswith(OTHER_SERVERS)]:
        del os.environ[name]
    os.environ.update(CORPMEM_HOME=str(home), CORPMEM_CONFIG=str(config_path))


@contextmanager
def _interruptions_put_off() -> Iterator[None]:
    received: list[int] = []
    handlers = {end: signal.signal(end, lambda number, _: received.append(number)) for end in ENDINGS}
    try:
        yield
    finally:
        for ending, handler in handlers.items():
            signal.signal(ending, handler)
    for number in received:
        signal.raise_signal(number)
