import json
import tomllib
from urllib.parse import parse_qs, urlsplit

import pytest

from client import connecting, signing_in
from detector.models import Laptop

SETTINGS = '{\n    "model": "größer",\n    "hooks": {\n        "Stop": []\n    }\n}\n'
CONFIG = '# mine\nmodel = "o3"\n\n[mcp_servers.docs]\nurl = "https://docs.example"\n'


def test_connect_adds_its_entries_once_and_disconnect_restores_every_byte(laptop, url, cast):
    laptop.claude.mkdir(), laptop.codex.mkdir()
    kept_elsewhere, config = laptop.home / "dotfile.json", laptop.codex / "config.toml"
    kept_elsewhere.write_text(SETTINGS), config.write_text(CONFIG), config.chmod(0o640)
    (laptop.claude / "settings.json").symlink_to(kept_elsewhere)
    before, token = laptop.files(), cast.author.token

    result = laptop.connect(url, token, "--yes", "--project", "depot-tools")
    assert result.code == 0 and token not in result.out + result.err
    assert "Others can read this file" in result.out
    for path in (kept_elsewhere, laptop.codex / "hooks.json"):
        assert {"SessionStart", "SessionEnd"} <= set(json.loads(path.read_text())["hooks"])
        assert token not in path.read_text()
    bearer = {"Authorization": f"Bearer {token}"}
    servers = json.loads((laptop.claude / ".claude.json").read_text())["mcpServers"]
    assert servers == {"corpmem": {"type": "http", "url": f"{url}/mcp", "headers": bearer}}
    assert tomllib.loads(config.read_text())["mcp_servers"]["corpmem"]["http_headers"] == bearer
    holders = (config, laptop.claude / ".claude.json", laptop.own / "connection.json")
    assert [path.stat().st_mode & 0o777 for path in holders] == [0o640, 0o600, 0o600]

    connected = laptop.files()
    assert laptop.run("connect", url).code == 0
    assert laptop.files() == connected
    assert laptop.run("status").code == laptop.run("pull").code == laptop.run("pull", "--agents-md").code == 0
    (laptop.own / "client.pyz").unlink()
    assert laptop.run("status").code == 1

    assert laptop.run("disconnect").code == 0
    assert laptop.files() == before and (laptop.claude / "settings.json").is_symlink()
    assert cast.author.get().status_code == 401 and not Laptop.objects.exists()
    assert laptop.run("status").code == 1


def test_settings_are_left_alone_without_consent_or_when_unreadable(laptop, url, cast):
    unasked = laptop.connect(url, cast.author.token, "--all-projects")
    assert unasked.code == 1 and "no terminal" in unasked.err
    assert list(laptop.files()) == [laptop.own / "connection.json"]
    assert "No project is included" in laptop.run("push").err

    laptop.claude.mkdir()
    (laptop.claude / "settings.json").write_text('{\n"model": }')
    partly = laptop.run("connect", url, "--yes", "--all-projects")
    assert partly.code == 1 and "settings.json is not valid JSON (line 2), and is left alone" in partly.err
    assert (laptop.codex / "hooks.json").exists() and laptop.run("status").code == 1
    assert laptop.run("disconnect").code == 0
    assert laptop.files() == {laptop.claude / "settings.json": b'{\n"model": }'}


def test_person_confirms_in_the_browser_and_picks_projects(laptop, url, cast, monkeypatch):
    laptop.converse("one", "Hello there.")
    said, replies = [], iter(["7", "1, lanes", "y"])

    def confirm(_):
        link = urlsplit(said[0].split()[-1])
        page = cast.colleague.browser.get(f"{link.path}?{link.query}")
        assert page.context["asking"].code in said[0]
        cast.colleague.browser.post(link.path, parse_qs(link.query) | {"answer": "confirm"})

    monkeypatch.setattr(signing_in, "say", said.append)
    monkeypatch.setattr(signing_in, "time", type("Clock", (), {"sleep": confirm, "monotonic": lambda: 0}))
    monkeypatch.setattr(connecting, "has_terminal", lambda: True)
    monkeypatch.setattr("builtins.input", lambda _: next(replies))
    result = laptop.run("connect", url, "--no-browser")

    assert result.code == 0 and "as colleague@example.com" in result.out
    assert "no number 7" in result.out and "Projects included: depot-tools, lanes." in result.out
    heard = Laptop.objects.get()
    assert (heard.token.user, heard.token.label) == (cast.colleague.user, heard.name)


def test_token_does_not_follow_a_redirect(laptop, other_server):
    elsewhere = other_server(200)
    result = laptop.connect(other_server(302, Location=elsewhere.url).url, "cmem_test", "--yes")
    assert result.code == 1 and "redirects elsewhere" in result.err
    assert elsewhere.heard == [] and laptop.files() == {}


def test_saved_token_is_not_sent_to_another_address(laptop, other_server):
    laptop.own.mkdir(parents=True)
    saved = {"url": other_server(200).url, "token": "cmem_test"}
    (laptop.own / "connection.json").write_text(json.dumps(saved))
    elsewhere = other_server(200)
    laptop.use(elsewhere.url, "")
    assert "Set CORPMEM_TOKEN" in laptop.run("status").err and elsewhere.heard == []


@pytest.mark.parametrize(
    "address", ["memory", "ftp://localhost", "http://a:b@localhost", "http://localhost:x"]
)
def test_unusable_address_is_named(laptop, address):
    assert "must look like" in laptop.run("connect", address).err
