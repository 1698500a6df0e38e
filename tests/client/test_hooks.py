"""The downloaded file and the hooks, as real processes."""

import json
import subprocess
import sys

from django.test import Client

from client import connection, pushing
from detector.models import Turn
from tests.support.running import eventually


def hook(laptop, event):
    [group] = json.loads((laptop.claude / "settings.json").read_text())["hooks"][event]
    payload = json.dumps({"hook_event_name": event, "cwd": str(laptop.project)}).encode()
    result = subprocess.run(group["hooks"][0]["command"], shell=True, input=payload, capture_output=True)
    return result.returncode, result.stdout + result.stderr


def test_downloaded_file_connects_and_its_hook_pulls_and_pushes(laptop, url, cast, monkeypatch):
    cast.approved("Pallet counts close at four.")
    laptop.converse("one", "Depots close at six.")
    download = laptop.home / "download.pyz"
    download.write_bytes(Client().get("/client.pyz").content)
    with monkeypatch.context() as patch:
        patch.setenv("CORPMEM_TOKEN", cast.colleague.token)
        command = [sys.executable, "-I", "-S", download, "connect", url, "--yes", "--all-projects"]
        subprocess.run(command, stdin=subprocess.DEVNULL, check=True)
    assert (laptop.own / "client.pyz").read_bytes() == download.read_bytes()

    assert hook(laptop, "SessionStart") == (0, b"")
    eventually(laptop.rules.exists, seconds=60)
    assert "Pallet counts" in laptop.rules.read_text()
    eventually((laptop.own / pushing.STATE_FILE).exists, seconds=60)
    assert Turn.objects.get().text == "Depots close at six."

    (laptop.own / "client.pyz").unlink()
    assert hook(laptop, "SessionEnd")[0] == 0


def test_failed_upload_is_reported_and_made_up_for(laptop, url, cast):
    laptop.connect(url, cast.author.token, "--yes", "--all-projects")
    laptop.converse("one", "Depots close at six.")
    tokens = cast.author.user.tokens

    tokens.update(scope="read_only")
    pushing.catch_up(connection.current())
    assert "The last upload failed" in laptop.run("status").err

    tokens.update(scope="full")
    pushing.catch_up(connection.current())
    laptop.converse("one", "Depots close at six.", "Noted.", "Lanes are priced weekly.")
    pushing.catch_up(connection.current())
    assert Turn.objects.count() == 2 and laptop.run("status").code == 0


def test_hook_leaves_a_project_alone_that_was_not_included(laptop, other_server):
    server = other_server(503)
    connection.Connection(url=server.url, token="cmem_test", projects=["lanes"]).save()
    laptop.run("hook-pull")
    assert server.heard == [] and list(laptop.project.iterdir()) == []

    connection.current().choosing(["depot-tools"], all_projects=False).save()
    assert laptop.run("hook-pull").code == 0 and len(server.heard) == 1


def test_hook_is_silent_when_nothing_works(laptop):
    result = laptop.run("hook")
    assert (result.code, result.out, result.err) == (0, "", "")


def test_corpmem_runs_the_client_without_django():
    code = (
        "import atexit, sys; atexit.register(lambda: print('django' in sys.modules));"
        "from corpmem.cli import main; main()"
    )
    result = subprocess.run(
        [sys.executable, "-c", code, "pull", "--dir", "."], capture_output=True, text=True
    )
    assert (result.returncode, result.stdout) == (1, "False\n") and "not connected" in result.stderr
