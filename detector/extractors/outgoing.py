"""Stored turns as a hosted extractor may see them: without what their speaker marked personal or deleted."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from django.db.models import OuterRef, Subquery

import transcripts
from detector import verification
from detector.models import Receipt, Turn
from memory.models import Evidence

WITHHELD = "[withheld]"
# A shorter quote, such as "yes, it is", says nothing outside its own turn, and would match everywhere.
TELLING_CHARACTERS = 12
# Context is cut from its front, so the end of a quote is what is left of it.
_ENDING_CHARACTERS = 30


def shareable(turns: Sequence[Turn]) -> list[transcripts.Turn]:
    """The turns are of one person's conversation."""
    if not turns:
        return []
    speaker = turns[0].receipt.user_id
    personal = Evidence.objects.filter(user=speaker, item__personal_owner=speaker)
    rows = list(personal.values_list("turn_key", "user_quote", "content"))
    personal_turns = {key for key, *_ in rows}
    passages = {text for _, *texts in rows for text in texts if len(text) >= TELLING_CHARACTERS}
    longest_first = sorted(passages, key=lambda passage: (-len(passage), passage))
    previous = _previous(turns)
    return [_shareable(turn, previous[turn.pk], personal_turns, longest_first) for turn in turns]


def _previous(turns: Sequence[Turn]) -> defaultdict[int, tuple[str | None, str | None]]:
    """For each turn, the key of the one before it, and its text if that is still stored."""
    earlier = Receipt.objects.filter(
        user=OuterRef("user"), conversation=OuterRef("conversation"), pk__lt=OuterRef("pk")
    ).order_by("-pk")
    rows = Receipt.objects.filter(pk__in=[turn.pk for turn in turns]).values_list(
        "pk", Subquery(earlier.values("key")[:1]), Subquery(earlier.values("turn__text")[:1])
    )
    return defaultdict(lambda: (None, None), {pk: (key, text) for pk, key, text in rows})


def _shareable(
    turn: Turn, previous: tuple[str | None, str | None], personal_turns: set[str], passages: Sequence[str]
) -> transcripts.Turn:
    read = replace(turn.as_read(), key=str(turn.pk), text=_masked(turn.text, passages))
    if turn.receipt.key in personal_turns and turn.receipt.extracted_at:
        return replace(read, text="", assistant_before="", user_before="")
    previous_key, previous_text = previous
    around = f"{previous_text or ''}\n{turn.user_before}\n{turn.assistant_before}"
    endings = (passage[-_ENDING_CHARACTERS:] for passage in passages)
    # The assistant's answer to a personal turn repeats it in other words, so all of it goes.
    if previous_key in personal_turns or any(verification.locate_quote(end, around) for end in endings):
        return replace(read, assistant_before="", user_before="")
    return (
        read if previous_text and previous_text.endswith(turn.user_before) else replace(read, user_before="")
    )


def _masked(text: str, passages: Sequence[str]) -> str:
    for passage in passages:
        kept, rest = "", text
        while found := verification.locate_quote(passage, rest):
            before, _, rest = rest.partition(found)
            kept += before + WITHHELD
        text = kept + rest
    return text
