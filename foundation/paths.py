"""Where this instance keeps its data, and where all instances keep their downloads."""

import os
from pathlib import Path

import platformdirs

APP_NAME = "corpmem"


def home() -> Path:
    chosen = os.environ.get("CORPMEM_HOME")
    return Path(chosen).expanduser().resolve() if chosen else platformdirs.user_data_path(APP_NAME)


def cache() -> Path:
    chosen = os.environ.get("CORPMEM_CACHE")
    return Path(chosen).expanduser().resolve() if chosen else platformdirs.user_cache_path(APP_NAME)


def shipped(name: str) -> Path:
    """A file or folder that lies at the root of a checkout, and inside `corpmem` in the wheel."""
    root = Path(__file__).resolve().parent.parent
    in_wheel = root / "corpmem" / name
    return in_wheel if in_wheel.exists() else root / name
