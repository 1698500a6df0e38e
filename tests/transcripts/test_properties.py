"""Seeded properties of the readers: growth at any byte, wrong shapes anywhere, and damage anywhere."""

import copy
import gzip
import json

import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.transcripts import builders as b
from transcripts import TranscriptError

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=300)

OPTIONS = [{"question": "Which?", "options": [{"label": "Rail"}]}]
ASK = {"type": "tool_use", "id": "q", "name": "AskUserQuestion", "input": {"questions": OPTIONS}}
NOTE = json.dumps({"answers": {"q": {"answers": ["user_note: by rail"]}}})

# For each format, its first record and the ways to make a next one from a text.
STEPS = {
    "claude_code": (
        b.assistant("Hello."),
        [
            b.user,
            b.assistant,
            b.queued_attachment,
            lambda text: b.user(text, uuid="REDACTED"),
            lambda text: b.queue("enqueue", text),
            lambda text: b.queue("enqueue", f"<task-notification>{text}</task-notification>"),
            lambda text: b.queue("popAll", text),
            lambda text: b.queue("remove"),
            lambda text: b.queue("dequeue"),
            lambda text: b.assistant(ASK),
            lambda text: b.tool_result("", call="q", toolUseResult={"answers": {"Which?": text}}),
            lambda text: b.tool_result(f"The user doesn't want to; the user said: {text}", is_error=True),
        ],
    ),
    "codex": (
        b.codex_header(git={"repository_url": "git@git.example:a/lanes.git"}),
        [
            lambda text: b.codex_event("user_message", text),
            lambda text: b.codex_event("agent_message", text),
            lambda text: b.codex_item("user", text),
            lambda text: b.codex_item("user", text)["payload"],
            lambda text: b.codex_item("assistant", text),
            lambda text: b.envelope(
                "event_msg", type="item_completed", item={"type": "UserMessage", "content": text}
            ),
            lambda text: b.codex_event("entered_review_mode"),
            lambda text: b.codex_event("exited_review_mode"),
            lambda text: b.codex_header(),
            lambda text: b.envelope(
                "response_item", type="function_call", name="request_user_input", call_id="c"
            ),
            lambda text: b.envelope("response_item", type="function_call_output", call_id="c", output=NOTE),
        ],
    ),
    "gemini_cli": (
        b.gemini_header(),
        [
            lambda text: b.gemini_message("user", text),
            lambda text: b.gemini_message("gemini", text),
            lambda text: b.gemini_message("user", text, id="again"),
            lambda text: b.gemini_message("gemini", text, id="reply"),
            lambda text: {"$set": {"messages": [b.gemini_message("user", [{"text": text}])]}},
        ],
    ),
    "chat_jsonl": (
        {"role": "system", "content": "Be brief"},
        [
            lambda text: {"role": "user", "content": text},
            lambda text: {"role": "assistant", "content": text},
            lambda text: {"role": "user", "content": text, "conversation_id": "other"},
            lambda text: {"messages": [{"role": "user", "content": [{"type": "text", "text": text}]}]},
        ],
    ),
}

json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "user", "\udc3a", "text"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["type", "text"]), inner),
    max_leaves=3,
)


@st.composite
def sessions(draw, formats=tuple(STEPS)):
    first, steps = STEPS[draw(st.sampled_from(formats))]
    chosen = draw(
        st.lists(st.tuples(st.sampled_from(steps), st.sampled_from(["yes", "倉庫"])), min_size=3, max_size=14)
    )
    return [first, *(step(text) for step, text in chosen)]


def cut(data, records):
    content = b.lines(*records)
    return content[: data.draw(st.integers(len(b.lines(records[0])), len(content)))]


def slots(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from slots(value[key])


def assert_sound_or_refused(content):
    try:
        turns = b.read(content).turns
    except TranscriptError:
        return
    for turn in turns:
        assert turn.text
        assert b"\0" not in (turn.text + turn.assistant_before + turn.project + turn.conversation).encode()
        assert turn.said_at is None or turn.said_at.tzinfo


@seeded
@given(sessions(), st.data())
def test_resuming_at_any_byte_gives_what_a_full_read_would(records, data):
    before, whole = b.read(cut(data, records)), b.read(b.lines(*records))
    resumed = b.read(b.lines(*records), bookmark=before.bookmark)
    assert before.turns[: whole.turn_count - len(resumed.turns)] + resumed.turns == whole.turns
    assert (resumed.turn_count, resumed.conversation_count) == (whole.turn_count, whole.conversation_count)


@seeded
@given(sessions(formats=["claude_code"]), st.data())
def test_growth_keeps_every_fingerprint_unless_a_prompt_is_withdrawn(records, data):
    records = [record for record in records if record.get("operation") != "popAll"]
    before, whole = b.read(cut(data, records)).turns, b.read(b.lines(*records)).turns
    assert [turn.fingerprint for turn in before] == [turn.fingerprint for turn in whole[: len(before)]]


@seeded
@given(sessions(formats=["claude_code", "codex", "gemini_cli"]))
def test_turns_of_one_conversation_never_collide(records):
    turns = b.read(b.lines(*records)).turns
    assert len({turn.key for turn in turns}) == len({turn.fingerprint for turn in turns}) == len(turns)


@seeded
@given(
    sessions() | st.sampled_from([b.ALL_FORMATS[name](b.EXCHANGES) for name in ("chatgpt", "claude_ai")]),
    st.data(),
)
def test_a_value_of_the_wrong_shape_never_crashes(records, data):
    records = copy.deepcopy(records)
    for _ in range(4):
        choices = list(slots(records))
        holder, key = choices[data.draw(st.integers(0, len(choices) - 1))]
        holder[key] = data.draw(json_values)
    assert_sound_or_refused("\n".join(map(json.dumps, records)).encode())


FILES = [
    pack(b.session(format))
    for format in ("claude_code", "chatgpt")
    for pack in (bytes, gzip.compress, zstandard.compress, lambda content: b.zipped({"a.json": content}))
]


@seeded
@given(st.integers(0, len(FILES) - 1), st.data())
def test_changed_bytes_never_crash(which, data):
    content = bytearray(FILES[which])
    start = data.draw(st.integers(-len(content), len(content)))
    content[start : start + data.draw(st.integers(0, 4))] = data.draw(st.binary(max_size=4))
    assert_sound_or_refused(bytes(content))
