"""Opens an instance for a command: its home, its servers, Django and its migrations."""

import os
import secrets
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import django

from corpmem.stack.embedded import EmbeddedServers
from corpmem.stack.places import Places
from foundation import config, paths
from foundation.errors import CorpmemError

DEFAULT_PORT = 8000
STARTER_CONFIG = """\
# This instance's settings, laid over the defaults key by key. Changes apply within seconds.
# docs/configuration.md lists the keys.
corporate_memory:
  # retention_days: 30
"""


@contextmanager
def opened(*, migrate: bool = True) -> Iterator[EmbeddedServers | None]:
    """Yields the embedded servers, if it uses any. Django's models can be imported only inside it."""
    config.current()  # a broken instance.yaml is reported before anything starts
    where = prepare_home()
    os.environ.setdefault("CORPMEM_SECRET_KEY", _secret_key(where.home))
    os.environ["DJANGO_SETTINGS_MODULE"] = "corpmem.settings"
    with ExitStack() as stack:
        servers = None
        if not (os.environ.get("DATABASE_URL") and os.environ.get("CELERY_BROKER_URL")):
            servers = stack.enter_context(EmbeddedServers(where))
            os.environ["DATABASE_URL"] = os.environ.get("DATABASE_URL") or where.database_url
            os.environ["CELERY_BROKER_URL"] = os.environ.get("CELERY_BROKER_URL") or where.broker_url
        _check_addresses()
        django.setup()
        from django.db import connections

        stack.callback(connections.close_all)
        if migrate:
            _bring_up_to_date()
        yield servers


def prepare_home() -> Places:
    where = Places(paths.home())
    try:
        if not where.home.exists():
            where.home.parent.mkdir(parents=True, exist_ok=True)
            # Under root, PostgreSQL's account must be able to pass through to its folder.
            where.home.mkdir(mode=0o711 if os.geteuid() == 0 else 0o700, exist_ok=True)
        for folder in (where.run, where.log.parent):
            folder.mkdir(mode=0o700, exist_ok=True)
        if not config.config_path().exists():
            config.config_path().write_text(STARTER_CONFIG)
    except OSError as error:
        raise CorpmemError(
            f"{where.home} cannot hold the instance ({error.strerror}). Set CORPMEM_HOME to a folder of yours."
        ) from None
    return where


def site_url() -> str:
    """Where people reach this instance: its public_url, else where its web server last listened."""
    if public_url := config.current().public_url:
        return public_url.rstrip("/")
    record = _port_record()
    return f"http://127.0.0.1:{record.read_text() if record.exists() else DEFAULT_PORT}"


def record_port(port: int) -> None:
    _port_record().write_text(str(port))


def _port_record() -> Path:
    return Places(paths.home()).run / "port"


def _secret_key(home: Path) -> str:
    path = home / "secret-key"
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=home) as draft:
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            with suppress(FileExistsError):  # another command was first, and its key stands
                os.link(draft.name, path)
    return path.read_text().strip()


def _check_addresses() -> None:
    if not os.environ["DATABASE_URL"].startswith(("postgres://", "postgresql://")):
        raise CorpmemError("DATABASE_URL must look like postgresql://user:password@host/database.")
    if not os.environ["CELERY_BROKER_URL"].startswith(
        ("redis://", "rediss://", "redis+socket://", "sentinel://")
    ):
        raise CorpmemError("CELERY_BROKER_URL must look like redis://host:6379/0, for Valkey too.")


def _bring_up_to_date() -> None:
    from django.core.management import call_command
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    from foundation import locks
    from memory import upkeep

    with locks.held("migrations"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            _require_pgvector()
            print("Preparing the database.", file=sys.stderr)
            call_command("migrate", verbosity=0, skip_checks=True)
    upkeep.apply_config()


def _require_pgvector() -> None:
    from django.db import DatabaseError, connection

    try:
        with connection.cursor() as cursor:
            cursor.execute("CREATE EXTENSION IF NOT EXISTS vector")
    except DatabaseError:
        raise CorpmemError(
            "The database lacks pgvector. Install version 0.8 or later on its server, and have a superuser "
            "run `CREATE EXTENSION vector` in it."
        ) from None
