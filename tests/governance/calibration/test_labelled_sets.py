"""Each set is downloaded from the page and read back by the evaluation's own reader."""

import pytest

from evaluation.sets.reading import read_set
from evaluation.sets.rows import Conversation, Pair
from governance.actions import editing, pairs, undo
from memory.actions import personal
from tests.support.cast import flag, limit

KILN = "The kiln only runs on Fridays."
GLAZE = "Glaze dries overnight."


@pytest.fixture
def download(cast, tmp_path):
    def read(name):
        response = cast.admin.browser.get(f"/admin/calibration/{name}.jsonl")
        if response.status_code == 303:
            return []
        (tmp_path / name).write_bytes(response.content)
        return read_set(tmp_path / name, Pair if name == "pairs" else Conversation)

    return read


def typed(person, content, **fields):
    return person.says(content, **{"turn_text": f"No. {content}", "assistant_before": "Monday?"} | fields)


def settle(cast, kind, a, b, resolution):
    pair = flag(kind, a, b)
    return pairs.resolve_pair(actor=cast.admin.user, kind=kind, pair_id=pair.pk, resolution=resolution)


def facts_by_turn(rows):
    return {row.turns[-1].content: [fact.statement for fact in row.facts] for row in rows}


def test_approved_turns_hold_facts_and_rejected_ones_none(cast, download):
    odd = 'Say "glaçure",\u2028not \\glaze.'
    approved = typed(cast.author, odd)
    limit(approved, is_sampled=True)
    cast.admin.decides("approve", approved)
    cast.admin.decides("reject", typed(cast.author, "Use blue today.", assistant_before=""))
    typed(cast.author, "Still waiting.")

    first, second = download("conversations")
    assert [turn.content for turn in first.turns] == ["Monday?", f"No. {odd}"]
    assert [(fact.turn, fact.type, fact.quote) for fact in first.facts] == [(1, "correction", odd)]
    assert first.tags == ["sample", "user_verification.correction"]
    assert ([turn.role for turn in second.turns], second.facts) == (["user"], [])


def test_a_turn_is_one_row_once_all_its_items_are_decided(cast, download):
    turn = {"source_ref": "claude_code:1", "turn_key": "one"}
    kiln, glaze = typed(cast.author, KILN, **turn), typed(cast.author, GLAZE, **turn)
    cast.admin.decides("approve", kiln)
    assert download("conversations") == []
    cast.admin.decides("approve", glaze)
    [row] = download("conversations")
    assert [fact.quote for fact in row.facts] == [KILN, GLAZE]


def test_a_pooled_wording_is_a_fact_of_its_own_turn(cast, download):
    settle(cast, "duplicate", typed(cast.author, KILN), typed(cast.colleague, "We fire on Friday."), "kept_a")
    rows = download("conversations")
    assert [[fact.statement for fact in row.facts] for row in rows] == [[KILN], ["We fire on Friday."]]


@pytest.mark.parametrize("speaker", ["author", "admin"])
@pytest.mark.parametrize("closed_as", ["personal", "restricted"])
def test_a_closed_item_takes_its_conversation_out(cast, download, speaker, closed_as):
    person = getattr(cast, speaker)
    closed = typed(person, GLAZE, source_ref="claude_code:1")
    beside = typed(person, "Clay rests a week.", source_ref="claude_code:1", assistant_before=GLAZE)
    cast.admin.decides("approve", closed, beside, typed(person, KILN))
    settle(cast, "duplicate", closed, beside, "different")
    assert (len(download("conversations")), len(download("pairs"))) == (3, 1)

    if closed_as == "personal":
        personal.set_personal(actor=person.user, item_id=closed.pk, is_personal=True)
    else:
        limit(closed, sensitivity="restricted")
    assert facts_by_turn(download("conversations")) == {f"No. {KILN}": [KILN]}
    assert download("pairs") == []


def test_a_pair_is_labelled_by_how_it_was_settled(cast, download):
    labels = {
        ("duplicate", "kept_a"): "duplicate",
        ("duplicate", "different"): "related",
        ("contradiction", "kept_b"): "contradiction",
        ("contradiction", "both_valid"): "related",
    }
    for kind, resolution in labels:
        settle(cast, kind, cast.author.says(resolution), cast.author.says(f"not {resolution}"), resolution)
    slip = settle(cast, "duplicate", cast.author.says(KILN), cast.author.says(GLAZE), "kept_a")
    undo.undo(actor=cast.admin.user, entry_id=slip.pk)

    found = {row.a.content: row.label for row in download("pairs")}
    assert found == {resolution: label for (_, resolution), label in labels.items()}


def test_a_pair_has_the_words_that_the_reviewer_saw(cast, download):
    kept = cast.author.says(KILN)
    settle(cast, "duplicate", kept, cast.author.says("We fire on Friday."), "kept_a")
    editing.edit_item(actor=cast.admin.user, item_id=kept.pk, fields={"content": "It runs on Mondays."})
    [row] = download("pairs")
    assert (row.a.content, row.b.content, row.a.domain) == (KILN, "We fire on Friday.", "operations")


def test_no_wording_stands_in_two_rows(cast, download):
    kept = cast.author.says(KILN)
    for other in ("We fire on Friday.", "Friday is firing day."):
        settle(cast, "duplicate", kept, cast.author.says(other), "kept_a")
    assert [row.b.content for row in download("pairs")] == ["Friday is firing day."]
