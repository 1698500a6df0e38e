from datetime import UTC, datetime

import pytest

from tests.transcripts.builders import (
    chatgpt_conversation,
    chatgpt_message,
    claude_ai_message,
    document,
    read,
    texts,
)


def test_chatgpt_gives_only_typed_text_and_prose():
    conversation = chatgpt_conversation(
        chatgpt_message("system", "Be kind"),
        chatgpt_message("user", "About me", kind="user_editable_context"),
        chatgpt_message("user", "Settings", metadata={"is_user_system_message": True}),
        chatgpt_message("user", "Hidden", metadata={"is_visually_hidden_from_conversation": True}),
        chatgpt_message("assistant", "print(1)", recipient="python"),
        chatgpt_message("tool", "1"),
        chatgpt_message("assistant", "It is one."),
        chatgpt_message(
            "user", {"asset_pointer": "file-1"}, "See this", kind="multimodal_text", create_time=None
        ),
    )
    [turn] = read(document([conversation])).turns
    assert (turn.text, turn.assistant_before) == ("See this", "It is one.")
    assert turn.said_at == datetime.fromtimestamp(conversation["create_time"], UTC)


@pytest.mark.parametrize(
    ("current", "expected"), [("edit", "41 days"), ("first", "14 days"), (None, "41 days")]
)
def test_chatgpt_follows_the_visible_branch_or_else_the_newest(current, expected):
    conversation = chatgpt_conversation(
        chatgpt_message("user", "41 days", id="edit", create_time=1_700_000_900)
    )
    conversation["mapping"]["first"] = {"parent": "root", "message": chatgpt_message("user", "14 days")}
    assert texts(document([{**conversation, "current_node": current}])) == [expected]


def test_chatgpt_survives_a_cycle_and_a_very_long_thread():
    conversation = chatgpt_conversation(
        *(chatgpt_message("user", f"note {number}") for number in range(1500))
    )
    conversation["mapping"]["root"]["parent"] = conversation["current_node"]
    assert read(document([conversation])).turn_count == 1500


def test_conversations_of_an_export_share_no_context():
    one, two = (
        chatgpt_conversation(chatgpt_message("user", text), chatgpt_message("assistant", "Ok."))
        for text in "ab"
    )
    transcript = read(document([one, two]))
    assert transcript.conversation_count == 2
    assert [turn.conversation for turn in transcript.turns] == [one["id"], two["id"]]
    assert transcript.turns[1].assistant_before == transcript.turns[1].user_before == ""


def test_claude_ai_takes_either_text_field_and_no_attachment():
    messages = [
        claude_ai_message("human", "one", content=[], attachments=[{"extracted_content": "A contract"}]),
        {**claude_ai_message("human", "two"), "text": ""},
        claude_ai_message("human", "three"),
    ]
    assert texts(document({"uuid": "c", "chat_messages": messages})) == ["one", "two", "three"]


def test_claude_ai_follows_the_edited_branch():
    messages = [
        claude_ai_message("human", "14 days", uuid="a", parent_message_uuid="root"),
        claude_ai_message("assistant", "Fine.", uuid="b", parent_message_uuid="a"),
        claude_ai_message("human", "41 days", uuid="c", parent_message_uuid="root"),
    ]
    assert texts(document([{"chat_messages": messages, "current_leaf_message_uuid": "c"}])) == ["41 days"]


def test_claude_ai_loses_nothing_to_links_that_say_nothing():
    speakers = [("human", "one"), ("assistant", "Ok."), ("human", "two")]
    messages = [claude_ai_message(*said, parent_message_uuid="root") for said in speakers]
    assert texts(document([{"chat_messages": messages}])) == ["one", "two"]
