"""PostgreSQL advisory locks, by name."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import Error, connection


def hold_for_transaction(name: str, *, shared: bool = False) -> None:
    _call("pg_advisory_xact_lock_shared" if shared else "pg_advisory_xact_lock", name)


def try_acquire(name: str) -> bool:
    """Hold the lock until `release`, or until the connection dies with its process."""
    return bool(_call("pg_try_advisory_lock", name))


def release(name: str) -> None:
    with suppress(Error):  # a lost connection has released it already
        _call("pg_advisory_unlock", name)


@contextmanager
def held(name: str) -> Iterator[None]:
    _call("pg_advisory_lock", name)
    try:
        yield
    finally:
        release(name)


def number(name: str) -> int:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], signed=True)


def _call(function: str, name: str) -> object:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {function}(%s::bigint)", [number(name)])
        return cursor.fetchone()[0]
