"""One person's correction reaches a colleague's assistant, and stops when it is revoked."""

import subprocess
import sys

import httpx

from tests.support.assistant import Assistant
from tests.support.claude_code import correcting, write_session
from tests.support.running import settled

CORRECTION = "No, a supplier counts as late only after 3 working days past the promised date."


def test_correction_reaches_a_colleague_until_it_is_revoked(instance, tmp_path):
    instance.up()
    admin, author, colleague = (
        instance.add_user(f"{name}@example.com", *options)
        for name, options in (("admin", ["--admin"]), ("author", []), ("colleague", []))
    )
    program, project = tmp_path / "client.pyz", tmp_path / "depot-tools"
    program.write_bytes(httpx.get(f"{instance.url}/client.pyz", trust_env=False).content)
    project.mkdir()

    def token(person):
        return person.headers["Authorization"].removeprefix("Bearer ")

    def on_laptop(person, *arguments):
        environment = {"HOME": str(tmp_path), "CORPMEM_URL": instance.url, "CORPMEM_TOKEN": token(person)}
        command = [sys.executable, "-I", "-S", program, *arguments]
        done = subprocess.run(command, env=environment, cwd=project, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr

    def reaches_colleague():
        on_laptop(colleague, "pull")
        rules = "".join(file.read_text() for file in project.glob(".claude/rules/*.md"))
        answer = Assistant(instance.url, token(colleague)).call(
            "search_memory", query="when is a supplier late?"
        )
        return ["3 working days" in text for text in (rules, answer)]

    on_laptop(author, "push", write_session(tmp_path / "session.jsonl", *correcting(CORRECTION)))
    settled(admin)
    [item] = admin.get("admin/pending").json()["items"]
    assert reaches_colleague() == [False, False]

    admin.post("admin/batch", json={"action": "approve", "item_ids": [item["id"]]})
    assert reaches_colleague() == [True, True]

    admin.post("admin/batch", json={"action": "revoke", "item_ids": [item["id"]]})
    assert reaches_colleague() == [False, False]
