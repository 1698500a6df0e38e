"""Random statements, decisions, flags, erasures and undos, with the design's rules checked after each."""

import random
import re
from datetime import UTC, datetime, timedelta

import pytest

from detector import forgetting
from foundation.errors import Conflict, Forbidden, InvalidInput, NotFound
from governance.actions import editing, pairs, undo, verdicts
from memory import reading
from memory.actions import personal
from memory.models import AuditEntry, Evidence, Item, Relation
from tests.support.cast import flag
from tests.support.state import knowledge

REFUSALS = (Conflict, Forbidden, InvalidInput, NotFound)
BASES = {"user_verification.correction": 0.9, "user_verification.confirmation": 0.6, "admin_mandate": 1.0}


class Game:
    def __init__(self, cast, seed):
        self.cast, self.admin, self.random = cast, cast.admin.user, random.Random(seed)
        self.speakers, self.count = [cast.author, cast.colleague], 0

    def pick(self, rows):
        # Ordered by time, so that a seed plays the same game whatever IDs are drawn.
        rows = list(rows.order_by("created_at"))
        if not rows:
            raise NotFound
        return self.random.choice(rows)

    def say(self):
        self.count += 1
        self.random.choice(self.speakers).says(
            f"Wording {self.random.randrange(10)}.",
            user_quote=f"quote-{self.count}-",
            detection_type=self.random.choice(["correction", "confirmation"]),
            said_at=datetime.now(UTC) - timedelta(days=self.random.randrange(300)),
        )

    def detect(self):
        a = self.pick(Item.objects.live())
        b = self.pick(Item.objects.live().exclude(pk=a.pk))
        if not Relation.objects.between(a, b).open().exists():
            flag(self.random.choice(["duplicate", "contradiction"]), a, b)

    def decide(self):
        items = [self.pick(Item.objects.all()).pk for _ in range(self.random.choice([1, 1, 2]))]
        action = self.random.choice([*verdicts.ACTIONS, "approve", "approve"])
        return verdicts.decide(actor=self.admin, action=action, item_ids=items)

    def resolve(self):
        pair = self.pick(Relation.objects.open())
        self.count += 1
        return pairs.resolve_pair(
            actor=self.admin,
            kind=pair.kind,
            pair_id=pair.pk,
            resolution=self.random.choice(pairs.RESOLUTIONS[pair.kind]),
            title="Merged",
            content=f"Merged {self.count}.",
        )

    def edit(self):
        fields = {"content": f"Wording {self.random.randrange(14)}."}
        return editing.edit_item(actor=self.admin, item_id=self.pick(Item.objects.shared()).pk, fields=fields)

    def mark(self):
        speaker = self.random.choice(self.speakers).user
        item = self.pick(Item.objects.contributed_by(speaker))
        personal.set_personal(actor=speaker, item_id=item.pk, is_personal=not item.is_personal)

    def forget(self):
        quote = self.pick(Evidence.objects.exclude(source_type="admin_mandate"))
        forgetting.forget_quote(actor=quote.user, evidence_id=quote.pk)
        assert not Evidence.objects.filter(user_quote=quote.user_quote).exists()

    def undo_any(self):
        undo.undo(actor=self.admin, entry_id=self.pick(AuditEntry.objects.all()).pk)

    def step(self):
        moves = [self.say] * 3 + [self.detect, self.decide, self.resolve] * 2
        move = self.random.choice(
            [*moves, self.edit, self.mark, self.mark, self.undo_any, self.undo_any, self.forget]
        )
        before = knowledge()
        try:
            entry = move()
        except REFUSALS:
            assert knowledge() == before, "a refusal changes nothing"
            return
        if entry and self.random.random() < 0.25:
            undo.undo(actor=self.admin, entry_id=entry.pk)
            assert knowledge() == before, f"{entry.action} is undone exactly"


def check_rules(cast):
    items = list(Item.objects.prefetch_related("evidence"))
    for item in items:
        evidence = item.evidence.all()
        assert any(row.source_type != "admin_mandate" for row in evidence)
        people = len({row.user_id for row in evidence})
        expected = (
            max(BASES[row.kind] for row in evidence) + 0.05 * (people - 1) + 0.2 * bool(item.approved_at)
        )
        assert item.confidence == pytest.approx(min(1, expected))
        assert item.source_user_id in {row.user_id for row in evidence}
        if item.is_personal:
            assert {row.user_id for row in evidence if row.source_type != "admin_mandate"} == {
                item.personal_owner_id
            }

    for pair in Relation.objects.open().select_related("item_a", "item_b"):
        assert pair.item_a.is_live and pair.item_b.is_live

    served = {item.pk for item in Item.objects.visible_to(cast.outsider.user).served()}
    assert served == {item.pk for item in items if item.is_in_force and not item.is_personal}

    private = {row.user_quote for item in items if item.is_personal for row in item.evidence.all()}
    shared = list(Item.objects.visible_to(cast.admin.user))
    shown = str(reading.quotes(cast.admin.user, shared))
    assert private.isdisjoint(re.findall(r"quote-\d+-", shown))


@pytest.mark.parametrize("seed", range(8))
def test_rules_hold_through_random_play(cast, seed):
    game = Game(cast, seed)
    for _ in range(5):
        game.say()
    for _ in range(70):
        game.step()
        check_rules(cast)
    assert len(set(AuditEntry.objects.values_list("action", flat=True))) >= 4
