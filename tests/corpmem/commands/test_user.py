from contextlib import nullcontext

import pytest
from click.testing import CliRunner

from corpmem import instance
from corpmem.commands.user import user
from foundation.accounts import credentials
from foundation.accounts.models import User


@pytest.fixture
def add(db, monkeypatch):
    # The tests' own database is open already.
    monkeypatch.setattr(instance, "opened", nullcontext)
    return lambda *options: CliRunner().invoke(user, ["add", "ada@example.com", *options])


def test_the_last_line_is_a_token_of_the_scope_asked_for(add):
    full, read_only = add().stdout, add("--read-only").stdout
    assert credentials.use_token(full.splitlines()[-1]).scope == "full"
    assert credentials.use_token(read_only.splitlines()[-1]).scope == "read_only"
    assert "/sign-in" in full and "/sign-in" not in read_only


def test_reviews_adds_domains_and_demotes_no_admin(add):
    add("--reviews", "finance")
    assert "is a reviewer of data, finance." in add("--reviews", "data").stdout
    add("--admin")
    assert "is an admin." in add("--reviews", "data").stdout


def test_an_unknown_domain_adds_nobody(add):
    assert "no domain legal" in str(add("--reviews", "legal").exception)
    assert not User.objects.exists()


def test_a_deactivated_person_gets_no_token(add):
    add()
    User.objects.update(is_active=False)
    assert "deactivated" in str(add().exception)
    assert User.objects.get().tokens.count() == 1
