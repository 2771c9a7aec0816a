"""A room with a bot. The chats are model-written, and no model was trained on them."""

import pytest

from mars_corpus.errors import MarsError
from mars_model import Threader

BEFORE = [("bob", "morning all"), ("cyd", "morning, the train was late again")]
KNOWN_WEAKNESS = pytest.mark.xfail(reason="The package's model misses this, as docs/bots.md says.", strict=True)


@pytest.fixture(scope="module")
def threader():
    return Threader.from_pretrained()


def last_answer(threader, chat, bot="Jarvis", **more):
    room = threader.room(bot=bot, aliases=["<@123>", "jarvis_bot", "자비스야"])
    for at, (speaker, text) in enumerate(chat):
        message = {
            "id": f"m{at}",
            "speaker": speaker,
            "text": text,
            "time": f"2027-01-01T10:{at // 4:02}:{7 + at % 4 * 15:02}Z",
        }
        answer = room.add(message | more if at == len(chat) - 1 else message)
    return answer


@pytest.mark.parametrize(
    "text",
    [
        "Jarvis: hi",
        "@jarvis",
        "so @Jarvis is it?",
        "<@123> hi",
        "what about <@!123>",
        "/ask@jarvis_bot",
        "Jarvisさん、今何時？",
    ],
)
@pytest.mark.parametrize("reply_to", [None, "m0"])
def test_a_mention_of_the_bot_settles_the_matter(threader, text, reply_to):
    answer = last_answer(threader, [*BEFORE, ("ann", text)], reply_to=reply_to)
    assert (answer["for_bot"], answer["bot_probability"], answer["addressee"]) == (True, 1, "Jarvis")


@pytest.mark.parametrize("text", ["write to help@jarvis.example", "see example.org/@jarvis", "<@1234> hi"])
def test_what_only_looks_like_a_mention_settles_nothing(threader, text):
    assert last_answer(threader, [*BEFORE, ("ann", text)])["bot_probability"] < 0.9


def test_a_reply_to_the_bot_is_for_it_and_its_own_messages_are_not(threader):
    chat = [("Jarvis", "I am @Jarvis, and the build has passed."), *BEFORE, ("ann", "nice")]
    answer = last_answer(threader, chat, reply_to="m0")
    assert (answer["for_bot"], answer["reply_to"], answer["thread"]) == (True, "m0", 0)
    assert not last_answer(threader, chat[:1])["for_bot"]


@pytest.mark.parametrize(
    "text",
    [
        "hey Jarvis, what time is it?",
        "ok Jarvis can you check that?",
        "ok and Jarvis can you check that?",
        "자비스야 내일 날씨 알려줘",
        "merci Jarvis !",
    ],
)
def test_a_bare_name_can_call_the_bot(threader, text):
    assert last_answer(threader, [*BEFORE, ("ann", text)])["for_bot"]


@pytest.mark.parametrize(
    ("bot", "text"),
    [("Jarvis", "Jarvis is broken again"), ("Jarvis", "just ask Jarvis"), ("helper", "I think I need a helper")],
)
def test_talk_about_the_bot_is_not_for_it(threader, bot, text):
    assert not last_answer(threader, [*BEFORE, ("ann", text)], bot)["for_bot"]


@pytest.mark.parametrize(
    ("speaker", "text", "is_for_bot"),
    [
        ("ann", "and what about tomorrow?", True),
        ("bob", "what about Sunday?", True),
        pytest.param("bob", "can you check Sunday as well?", True, marks=KNOWN_WEAKNESS),
        ("ann", "ok guys, who is coming with me?", False),
        ("bob", "lol we never have any luck", False),
    ],
)
def test_after_the_bots_answer(threader, speaker, text, is_for_bot):
    chat = [
        *BEFORE,
        ("ann", "Jarvis, will it rain today?"),
        ("Jarvis", "Yes, from about three o'clock."),
        (speaker, text),
    ]
    assert last_answer(threader, chat)["for_bot"] == is_for_bot


def test_a_long_exchange_with_the_bot_goes_on(threader):
    chat = [*BEFORE, ("ann", "Jarvis, will it rain today?"), ("Jarvis", "Yes, from about three o'clock.")]
    for day in ("Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"):
        chat.append(("ann", f"and on {day}?"))
        assert last_answer(threader, chat)["for_bot"]
        chat.append(("Jarvis", f"{day} will be dry and mild."))


def test_only_a_room_with_a_bot_has_its_keys(threader):
    assert "for_bot" not in threader.room().add({"speaker": "ann", "text": "hi"})


def test_a_participant_is_spelt_as_given(threader):
    room = threader.room(["@jarvis:example.org"])
    assert room.add({"speaker": "ann", "text": "@jarvis:example.org hi"})["addressee"] == "@jarvis:example.org"


def test_ids_are_as_in_tables(threader):
    room = threader.room()
    first = room.add({"id": 2, "speaker": "ann", "text": "my wifi drops"})
    room.add({"id": 0, "speaker": "bob", "text": "lunch, anyone?", "reply_to": 1_300_000_000_000_000_001})
    answer = room.add({"id": "1", "speaker": "cyd", "text": "sure", "reply_to": "2"})
    assert (answer["reply_to"], answer["addressee"]) == ("2", "ann")
    assert room.add({"id": "2", "speaker": "ann", "text": "my wifi drops"}) == first
    assert room.add({"speaker": "ann", "text": "thanks"})["number"] == 3


def test_later_answers_go_by_an_edited_text(threader):
    def answer_after(edits):
        room = threader.room()
        room.add({"id": "a", "speaker": "ann", "text": "how do I share a printer with samba?"})
        room.add({"id": "b", "speaker": "bob", "text": "why does my wifi drop?"})
        assert all(room.edit(*edit) for edit in edits) and not room.edit("unknown", "text")
        return room.add({"id": "c", "speaker": "cyd", "text": "add the printer to the samba config"})["addressee"]

    assert answer_after([]) == "ann"
    assert answer_after([("a", "why does my wifi drop?"), ("b", "how do I share a printer with samba?")]) == "bob"


@pytest.mark.parametrize("given", [{"aliases": ["nova"]}, {"bot": ""}, {"bot": ["a"]}, {"bot": "a", "aliases": [None]}])
def test_bad_names_are_refused(threader, given):
    with pytest.raises(MarsError):
        threader.room(**given)
