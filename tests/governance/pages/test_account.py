import re

import pytest
from django.contrib.sessions.models import Session
from django.test import Client

from foundation.accounts import credentials
from memory.models import AuditEntry


def test_a_token_is_shown_once_and_kept_nowhere(cast):
    browser = cast.author.browser
    answer = browser.post("/account", {"label": "Laptop", "scope": "read_only"})
    token = re.search(r"cmem_[\w-]+", answer.text)[0]
    assert answer["Cache-Control"] == "no-store"
    assert Client().get("/api/memory", headers={"Authorization": f"Bearer {token}"}).status_code == 200

    later = browser.get("/account").text
    assert "Laptop" in later and "Last used just now" in later
    kept = [
        later,
        *(session.get_decoded() for session in Session.objects.all()),
        *AuditEntry.objects.values(),
    ]
    assert token not in str(kept)
    assert "made a read-only token" in cast.admin.browser.get("/admin/audit").text


@pytest.mark.parametrize("form", [{"label": " "}, {"label": "x" * 101}, {"scope": "root"}])
def test_bad_input_makes_no_token(cast, form):
    assert (
        cast.author.browser.post("/account", {"label": "Laptop", "scope": "full"} | form).status_code == 400
    )
    assert cast.author.user.tokens.count() == 1


@pytest.mark.parametrize(("who", "whose"), [("author", "their own"), ("admin", "author@example.com")])
def test_revoking_ends_the_token_and_only_the_sessions_opened_with_it(cast, who, whose):
    by_token, by_link = Client(), Client()
    for browser in (by_token, by_link):
        browser.post("/sign-in", {"token": cast.author.token})
    by_link.get("/sign-in", {"code": credentials.issue_sign_in_code(cast.author.user)})
    assert by_token.get("/api/memory").status_code == 200

    getattr(cast, who).browser.post(f"/tokens/{cast.author.user.tokens.get().pk}/revoke")
    assert cast.author.get().status_code == by_token.get("/api/memory").status_code == 401
    assert by_link.get("/account").status_code == 200
    assert f"revoked a full token of {whose}" in cast.admin.browser.get("/admin/audit").text


def test_someone_elses_token_looks_like_none(cast):
    assert cast.outsider.browser.post(f"/tokens/{cast.author.user.tokens.get().pk}/revoke").status_code == 404
    assert cast.author.get().status_code == 200
