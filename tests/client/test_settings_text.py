import json
import tomllib

import pytest

from client import hooks
from client.settings_text import Unchangeable, with_claude_server, with_codex_server, with_hooks

URL = "https://memory.example/mcp"


def test_hooks_of_others_stay_also_in_our_group():
    theirs = {"type": "command", "command": "say done"}
    settings = json.loads(with_hooks("", hooks.command("old-python")))
    settings["hooks"]["SessionEnd"][0]["hooks"].append(theirs)
    renewed = with_hooks(json.dumps(settings), hooks.command("new-python"))
    assert (renewed.count("old-python"), renewed.count("new-python")) == (0, 2)
    assert json.loads(with_hooks(renewed, None)) == {"hooks": {"SessionEnd": [{"hooks": [theirs]}]}}


@pytest.mark.parametrize("text", ["", 'a = 1\r\n\r\n[b]\r\nc = "d"\r\n', 'a = """\n[x]\n"""\n# end\n'])
def test_codex_entry_comes_and_goes_without_a_trace(text):
    added = with_codex_server(with_codex_server(text, URL, "old"), URL, "new")
    assert tomllib.loads(added)["mcp_servers"]["corpmem"]["http_headers"] == {"Authorization": "Bearer new"}
    assert with_codex_server(added, URL, None) == text


def test_what_codex_wrote_after_our_entry_stays():
    later = '\n# trusted\n[projects."/a"]\ntrust_level = "trusted"\n'
    added = with_codex_server("a = 1\n", URL, "t") + "[mcp_servers.corpmem.tools.x]\nok = true\n" + later
    assert with_codex_server(added, URL, None) == "a = 1\n" + later


@pytest.mark.parametrize(
    ("change", "text", "cause"),
    [
        (with_codex_server, "a = ", "not valid TOML"),
        (with_codex_server, 'mcp_servers = { docs = { url = "x" } }', "cannot be edited safely"),
        (with_codex_server, '[mcp_servers.corpmem]\ncommand = "x"', "another MCP server"),
        (with_claude_server, '{"mcpServers": {"corpmem": {"url": "x"}}}', "another MCP server"),
        (with_claude_server, '{"mcpServers": []}', "unexpected under `mcpServers`"),
        (with_claude_server, "[]", "JSON object"),
    ],
)
def test_settings_that_cannot_be_changed_safely_are_refused(change, text, cause):
    with pytest.raises(Unchangeable, match=cause):
        change(text, URL, "t")
