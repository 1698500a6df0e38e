"""The people of the tests, and what they do."""

import uuid
from datetime import UTC, datetime

from django.test import Client
from rest_framework.test import APIClient

from foundation.accounts import credentials, people
from foundation.accounts.models import Role
from foundation.jobs import runner
from foundation.jobs.models import Job, Lane
from governance.actions import verdicts
from memory import lifecycle, upkeep, vectors
from memory.actions import stating
from memory.models import Evidence, Item, Relation


class Person:
    def __init__(self, name, **options):
        self.user = people.add_user(email=f"{name}@example.com", **options)
        self.email = self.user.email
        self.token = credentials.issue_token(self.user)
        self.api = APIClient(headers={"Authorization": f"Bearer {self.token}"})

    @property
    def browser(self):
        client = Client()
        client.force_login(self.user)
        return client

    def get(self, route="", **query):
        return self.api.get(f"/api/memory/{route}", query)

    def post(self, route="", **body):
        return self.api.post(f"/api/memory/{route}", body)

    def patch(self, route, **body):
        return self.api.patch(f"/api/memory/{route}", body)

    def listed(self, route="", **query):
        """The contents of a list's items."""
        response = self.get(route, **query)
        assert response.status_code == 200, response.content
        return [item["content"] for item in response.json()["items"]]

    def says(self, content, **fields):
        return stating.record(self.statement(content, **fields)).item

    def statement(self, content, **fields):
        """As if an extractor had found it in one of their conversations."""
        defaults = {
            "title": " ".join(content.split()[:3]),
            "user_quote": content,
            "domain": "operations",
            "source_type": "user_verification",
            "detection_type": "correction",
            "source_ref": f"claude_code:{uuid.uuid4()}",
            "turn_key": uuid.uuid4().hex,
            "said_at": datetime.now(UTC),
        }
        return Evidence(user=self.user, content=content, **defaults | fields)

    def decides(self, action, *items, **options):
        entry = verdicts.decide(
            actor=self.user, action=action, item_ids=[item.pk for item in items], **options
        )
        refresh(*items)
        return entry


class Cast:
    def __init__(self):
        upkeep.apply_config()
        self.admin = Person("admin", admin=True)
        self.author = Person("author")
        self.colleague = Person("colleague")
        self.outsider = Person("outsider")

    def approved(self, content, **fields):
        item = self.author.says(content, **fields)
        self.admin.decides("approve", item)
        return item

    def reviewer(self, *domains):
        person = Person("reviewer")
        person.user.role, person.user.review_domains = Role.REVIEWER, list(domains)
        person.user.save()
        return person


def flag(kind, a, b, explanation="They differ."):
    """An open pair, for tests of what people do with one rather than of the judge."""
    digest = lifecycle.pair_digest(a, b)
    return Relation.objects.create(
        kind=kind, item_a=a, item_b=b, wording_digest=digest, score=0.9, explanation=explanation
    )


def refresh(*rows):
    for row in rows:
        row.refresh_from_db()


def limit(item, **fields):
    Item.objects.filter(pk=item.pk).update(**fields)
    refresh(item)


def embed_all():
    """For tests of search, which need no pair judged."""
    space = vectors.current_space()
    vectors.embed_items(list(vectors.lacking_vectors(space)), space)


def run_jobs(*, through_waits=False):
    """Runs the due jobs as a worker would. `through_waits` also makes retries due at once, for a few rounds."""
    for _ in range(10 if through_waits else 1):
        if through_waits:
            Job.objects.filter(status="queued").update(run_after=datetime.now(UTC))
        while any(runner.run_next(lane) for lane in Lane):
            pass
