"""An instance whose models are all on the loopback server."""

import uuid
from datetime import UTC, datetime, timedelta

import pytest

import transcripts
from detector import intake
from foundation.jobs.models import Job
from foundation.providers import faults
from tests.support.providers import Providers

KEY = "made-up-key-for-tests"


@pytest.fixture
def providers(configure, monkeypatch):
    """Its `use(**settings)` writes instance.yaml, with Anthropic and a hosted embedder unless told otherwise."""
    monkeypatch.setattr(faults, "PAUSES", (0, 0))
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    monkeypatch.setenv("VOYAGE_API_KEY", KEY)
    with Providers() as server:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        anthropic = server.choice("anthropic")
        embeddings = server.choice("openai_compatible", "words-64")
        defaults = {"extractor": anthropic, "judge": anthropic, "embeddings": embeddings}
        server.use = lambda **settings: configure(**defaults | settings)
        server.use()
        yield server


def conversation(*texts, days_ago=0, name=None, assistant="Understood."):
    name, said_at = name or uuid.uuid4().hex, datetime.now(UTC) - timedelta(days=days_ago)
    return [
        transcripts.Turn(
            text=text,
            assistant_before=assistant if position else "",
            user_before=texts[position - 1][-500:] if position else "",
            said_at=said_at,
            conversation=name,
            key=f"{name}-{position}",
            fingerprint=f"{name}-{position}",
            format="claude_code",
        )
        for position, text in enumerate(texts)
    ]


def types(person, *texts, **options):
    intake.take_turns(conversation(*texts, **options), user=person.user)


def extraction():
    return Job.objects.get(name="extract_turns")


def status(cast):
    return cast.admin.get("admin/status").json()
