from client import pulling
from tests.support.cast import limit

OPEN, LIMITED = "Pallet counts close at four.", "Margins are reviewed on Mondays."


def test_rules_file_follows_the_bundle_and_stays_out_of_git(laptop, url, cast, other_server):
    laptop.git("init")
    laptop.git("remote", "add", "origin", "git@example.com:a/depots.git")
    items = [cast.approved(OPEN)]
    for project in ("depot-tools", "depots", "lanes"):
        items.append(cast.approved(f"Deploy {project} by hand.", project=project, domain="engineering"))
    laptop.use(url, cast.colleague.token)

    for _ in range(2):
        assert "has 3 items" in laptop.run("pull").out
        assert laptop.rules.read_text().count(OPEN) == 1 and "lanes" not in laptop.rules.read_text()
    assert laptop.git("status", "--porcelain") == ""

    laptop.use(other_server(503).url, cast.colleague.token)
    assert laptop.run("pull").code == 1 and OPEN in laptop.rules.read_text()

    laptop.use(url, cast.colleague.token)
    cast.admin.decides("revoke", *items)
    assert laptop.run("pull", "--dir", laptop.project).code == 0
    assert laptop.rules.read_text() == "<!-- corpmem:begin -->\n<!-- corpmem:end -->\n"

    cast.colleague.user.tokens.all().delete()
    assert laptop.run("pull").code == 1 and not laptop.rules.exists()


def test_file_that_may_be_committed_gets_no_limited_item(laptop, url, cast):
    item = cast.approved(OPEN)
    limit(cast.approved(LIMITED), audience=["finance"])
    cast.colleague.user.groups.create(name="finance")
    laptop.use(url, cast.colleague.token)
    agents, own_list = laptop.project / "AGENTS.md", laptop.rules.with_name(".gitignore")
    own_list.parent.mkdir(parents=True)
    own_list.write_text("drafts\n"), agents.write_bytes(b"# Ours\r\n")
    laptop.git("init"), laptop.git("add", ".")

    laptop.run("pull")
    assert LIMITED in laptop.rules.read_text()
    assert laptop.git("status", "--porcelain") == "A  .claude/rules/.gitignore\nA  AGENTS.md\n"

    laptop.git("add", "--force", laptop.rules)
    assert "Git does not ignore it" in laptop.run("pull", "--agents-md").out
    for path in (laptop.rules, agents):
        assert OPEN in path.read_text() and LIMITED not in path.read_text()

    agents.write_bytes(agents.read_bytes() + b"After.\r\n")
    cast.admin.decides("revoke", item)
    laptop.run("pull")
    assert (
        agents.read_bytes() == b"# Ours\r\n\r\n<!-- corpmem:begin -->\r\n<!-- corpmem:end -->\r\nAfter.\r\n"
    )

    agents.write_text("<!-- corpmem:begin -->\nOurs.\n")
    assert "is left alone" in laptop.run("pull").err and pulling.take_back() == []
    assert agents.read_text() == "<!-- corpmem:begin -->\nOurs.\n"
