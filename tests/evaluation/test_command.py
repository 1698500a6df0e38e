"""`corpmem eval`, as a process of its own."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

SAID = "Remember: glazed pots are fired for 12 hours."
ROW = {
    "turns": [
        {"role": "user", "content": " "},
        {"role": "assistant", "content": "How can I help?"},
        {"role": "user", "content": SAID},
    ],
    "facts": [{"turn": 2, "must_contain": [["12 hours"]]}],
}


@pytest.fixture
def temporary():
    """The command's own temporary folder, which PostgreSQL's account can reach."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        Path(folder).chmod(0o711)
        yield Path(folder)


@pytest.fixture
def start(tmp_path, temporary):
    """Starts the command for a user who has a home and servers, and checks that it leaves them alone."""
    with socket.create_server(("127.0.0.1", 0)) as users_server:
        port = users_server.getsockname()[1]
        environment = os.environ | {
            "TMPDIR": str(temporary),
            "CORPMEM_HOME": str(tmp_path / "home"),
            "DATABASE_URL": f"postgresql://127.0.0.1:{port}/own",
            "CELERY_BROKER_URL": f"redis://127.0.0.1:{port}/0",
            "PGHOSTADDR": "127.0.0.1",
            "PGPORT": str(port),
        }

        def run(*rows):
            (path := tmp_path / "set.jsonl").write_text("\n".join(map(json.dumps, rows)))
            command = [sys.executable, "-m", "corpmem", "eval", "extraction", path, "--json"]
            return subprocess.Popen(
                command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
            )

        yield run
        users_server.setblocking(False)
        with pytest.raises(BlockingIOError):
            users_server.accept()
    assert not (tmp_path / "home").exists()
    assert not list(temporary.glob("corpmem-*"))


def test_identical_conversations_are_each_scored(start, tmp_path):
    registry = tmp_path / "entities.yaml"
    registry.write_text("corporate_memory: {entities: {tools: [{id: tool.kiln, canonical: kiln}]}}")
    silent = {"turns": [{"role": "user", "content": "ok"}], "facts": [{"turn": 0}]}

    process = start(ROW, ROW, silent)
    out, errors = process.communicate()

    assert process.returncode == 0, errors
    report = json.loads(out)
    assert (report["precision"], report["recall"]) == (1, 2 / 3)
    assert [miss["rows"] for miss in report["misses"]] == [["line 3"]]
    assert report["setup"]["registry"] == str(registry)


def test_interruption_as_the_servers_start_leaves_nothing_behind(start, temporary):
    process = start(ROW)
    while process.poll() is None and not list(temporary.glob("corpmem-scratch-*/postgres")):
        time.sleep(0.02)
    process.send_signal(signal.SIGTERM)
    out, errors = process.communicate()

    assert (process.returncode, out, errors.split()[-1]) == (1, "", "Aborted!")


def test_bad_row_gives_one_sentence(start, tmp_path):
    process = start(ROW, {"turns": "Hello."})

    assert process.communicate() == ("", f"{tmp_path / 'set.jsonl'}, line 2: turns must be a list.\n")
    assert process.returncode == 1
