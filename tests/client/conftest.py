"""A laptop whose every folder is temporary, and the servers that it talks to."""

import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from client import cli
from tests.support.claude_code import session


class Machine:
    def __init__(self, home, monkeypatch, capsys):
        self.home, self._monkeypatch, self._capsys = home, monkeypatch, capsys
        self.claude, self.codex = home / "claude", home / "codex"
        self.own = home / "config" / "corpmem-client"
        self.project = home / "depot-tools"
        self.rules = self.project / ".claude" / "rules" / "corpmem.md"
        self.project.mkdir(parents=True)

    def run(self, *arguments):
        code = cli.main([str(argument) for argument in arguments])
        out, err = self._capsys.readouterr()
        return SimpleNamespace(code=code, out=out, err=err)

    def use(self, url, token):
        self._monkeypatch.setenv("CORPMEM_URL", url)
        self._monkeypatch.setenv("CORPMEM_TOKEN", token)

    def connect(self, url, token, *options):
        with self._monkeypatch.context() as patch:
            patch.setenv("CORPMEM_TOKEN", token)
            return self.run("connect", url, *options)

    def converse(self, name, *texts, project="depot-tools"):
        path = self.claude / "projects" / project / f"{name}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        lines = session(*texts, project=project, session_id=name)
        path.write_text(lines.replace("/home/someone", self.home.as_posix()))
        return path

    def git(self, *arguments):
        command = ["git", "-C", self.project, *arguments]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    def files(self):
        return {path: path.read_bytes() for path in self.home.rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def laptop(tmp_path, monkeypatch, capsys):
    machine = Machine(tmp_path / "a home", monkeypatch, capsys)
    for name in [name for name in os.environ if name.startswith(("GIT_", "XDG_"))]:
        monkeypatch.delenv(name)
    folders = {
        "HOME": machine.home,
        "USERPROFILE": machine.home,
        "CLAUDE_CONFIG_DIR": machine.claude,
        "CODEX_HOME": machine.codex,
        "LOCALAPPDATA": machine.own.parent,
        "XDG_CONFIG_HOME": machine.own.parent,
        **{f"XDG_{kind}_HOME": machine.home / kind.lower() for kind in ("CACHE", "DATA", "STATE")},
    }
    for name, folder in folders.items():
        monkeypatch.setenv(name, str(folder))
    monkeypatch.chdir(machine.project)
    return machine


@pytest.fixture
def url(live_server, cast):
    return live_server.url


@pytest.fixture
def other_server():
    """Starts loopback servers that give one answer to everything, and keep the headers that they got."""
    servers = []

    def start(status, **headers):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                server.heard.append(dict(self.headers))
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()

            def log_message(self, *_):
                pass

        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.heard, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()
