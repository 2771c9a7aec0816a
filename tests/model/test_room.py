"""One room serves both models, so they read a chat in the same way."""

import csv
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from mars_corpus.messages import Message, Origin
from mars_model import Selector, Threader
from mars_model.chat.reader import ChatReader
from mars_model.networks.links.answers import Answers
from tests.support.commands import succeeds
from tests.support.logs import conversation, typed
from tests.support.threads import turns_of

CHAT = [{"speaker": by, "text": typed(to, text), "time": time} for time, by, to, text in conversation(length=40)]
QUESTIONS = [
    {"speaker": "ann", "text": "my wifi drops since the update, any ideas?"},
    {"speaker": "bob", "text": "how do I share a printer with samba?"},
    {"speaker": "cyd", "text": "good morning"},
]


@pytest.fixture(scope="module")
def threader():
    return Threader.from_pretrained()


@pytest.fixture(scope="module")
def selector(run):
    return Selector.from_pretrained(run)


def shares(prediction):
    return {entry["name"]: entry["probability"] for entry in prediction["addressees"]}


@pytest.mark.parametrize("responses", [[], ["grub is on the first disk", "thanks, bob", "cyd: samba works"]])
def test_a_room_ranks_as_the_selector_predicts(threader, selector, responses):
    room = threader.room(selector=selector)
    for at, message in enumerate(CHAT, 1):
        room.add(message)
        if at in (30, 31, 40):
            asked = {"context": CHAT[:at], "speaker": "ann", "responses": responses}
            assert room.rank("ann", responses) == selector.predict(asked)


def test_ranking_changes_no_later_answer(threader, selector):
    plain, ranking = threader.room(), threader.room(selector=selector)
    for message in CHAT[:10]:
        ranking.rank("newcomer", ["hello"])
        assert ranking.add(message) == plain.add(message)


def test_the_selector_reads_a_recorded_reply_as_an_address(selector):
    plain, replying, addressing = (
        selector.predict({"context": [*QUESTIONS, {"speaker": "dee", "text": "me too", **more}], "speaker": "ann"})
        for more in ({}, {"reply_to": 0}, {"addressee": "ann"})
    )
    assert plain != replying == addressing


def test_the_selector_reads_a_bare_mention_as_an_address(selector):
    to_bob, to_cyd = (
        selector.predict({"context": [*QUESTIONS, {"speaker": "dee", "text": "@bob", **more}], "speaker": "bob"})
        for more in ({"addressee": "bob"}, {"addressee": "cyd"})
    )
    bare = selector.predict({"context": [*QUESTIONS, {"speaker": "dee", "text": "@bob"}], "speaker": "bob"})
    assert bare == to_bob != to_cyd


@pytest.mark.parametrize(
    ("nick", "part", "is_a_word"), [("fedora_fan", "fedora", True), ("zorblat_", "zorblat", False)]
)
def test_an_ordinary_word_in_a_nick_is_weak_evidence(nick, part, is_a_word):
    selector = Selector.from_pretrained()
    context = [{"speaker": nick, "text": "good morning"}, *QUESTIONS]
    plain, naming = (
        shares(selector.predict({"context": context, "speaker": "dee", "responses": [f"try it on {word}"]}))[nick]
        for word in ("debian", part)
    )
    assert naming - plain < 0.1 if is_a_word else naming > 0.6 > plain + 0.2


def test_the_addressee_is_the_first_of_the_addressees(threader):
    room = threader.room()
    for _, speaker, _, text in conversation(length=300):
        answer = room.add({"speaker": speaker, "text": text})
        probabilities = list(shares(answer).values())
        assert answer["addressees"][0] == {"name": answer["addressee"], "probability": answer["probability"]}
        assert probabilities == sorted(probabilities, reverse=True)


def test_a_picture_without_text_and_a_numeric_speaker_are_ordinary_messages(threader, selector):
    room = threader.room(selector=selector)
    messages = [{"speaker": 9041, "text": "look at this"}, {"speaker": 9041, "text": None}]
    assert [room.add(message)["addressee"] for message in messages] == [None, None]
    assert room.add({"speaker": "ann", "text": "nice", "reply_to": 1})["addressee"] == "9041"
    assert selector.predict({"context": messages, "speaker": 7})["addressee"] == "9041"
    assert room.rank(9041)["addressee"] == "ann"


def test_once_messages_have_ids_a_reply_is_to_an_id(threader):
    room = threader.room()
    for number, message in zip((2, 9001, 0), QUESTIONS, strict=True):
        room.add(message | {"id": number})
    answer = room.add({"id": "x", "speaker": "dee", "text": "me too", "reply_to": 2})
    assert (answer["reply_to"], answer["addressee"]) == ("2", "ann")
    assert room.add({"id": "y", "speaker": "dee", "text": "what?", "reply_to": "never seen"})["number"] == 4


@pytest.mark.parametrize(
    ("times", "minutes"),
    [
        (["10:05", "10:04", "10:06"], [0, 0, 1]),
        (["2024-01-31 00:00", "2024-01-30 23:59", "2024-01-31 00:02"], [0, 0, 2]),
        (["23:59", "00:01"], [0, 2]),
    ],
)
def test_a_message_that_comes_a_little_late_leaves_no_gap(times, minutes):
    turns = turns_of({"speaker": "ann", "text": "hi", "time": time} for time in times)
    assert [turn.minute for turn in turns] == minutes


def test_the_selector_sees_no_gap_before_a_late_message(selector):
    def predicted(*times):
        context = [message | {"time": time} for message, time in zip(QUESTIONS[1:], times, strict=True)]
        return selector.predict({"context": context, "speaker": "ann"})

    assert predicted("10:05", "10:04") == predicted("10:05", "10:05") != predicted("10:05", "11:04")
    assert predicted("2024-01-31 00:00", "2024-01-30 23:59") == predicted("10:05", "10:05")


def test_rows_without_a_time_are_kept():
    with Path("chat.csv").open("w", encoding="utf-8", newline="") as file:
        table = csv.DictWriter(file, ["time", "speaker", "text"])
        table.writeheader()
        table.writerows(one | {"time": f"2024-01-31 {one['time']}" if at % 4 else ""} for at, one in enumerate(CHAT))
    succeeds("mars-model", "threads", "chat.csv", "--out", "out.jsonl")
    records = map(json.loads, Path("out.jsonl").read_text().splitlines())
    assert [record["speaker"] for record in records] == [message["speaker"] for message in CHAT]


def test_an_answer_in_a_platforms_thread_stays_there_and_is_not_simply_for_its_opener(threader):
    """Slack records the thread's opener, and not whom an answer in it is for."""
    in_thread = Origin(reply_author="")
    messages = [
        *(Message(at, "", **message) for at, message in enumerate(QUESTIONS)),
        Message(3, "", "dee", "which wifi card is it?", reply_to=0, origin=in_thread),
        Message(4, "", "ann", "a Realtek card", reply_to=0, origin=in_thread),
        Message(5, "", "eli", "the printer needs a line in the samba config", reply_to=0, origin=in_thread),
    ]
    turns = list(map(ChatReader().read, messages))
    first, *_, question, answer, off_topic = map(Answers().add, turns, threader.model.odds(turns))
    assert question.thread == answer.thread == off_topic.thread == first.thread
    assert (answer.reply_to, answer.addressee) == (3, "dee")
    assert set(off_topic.addressees) == {"ann", "dee"}


def test_the_packages_threads_model_is_also_called_default(threader):
    assert Threader.from_pretrained("default").room().add(CHAT[0]) == threader.room().add(CHAT[0])


def test_several_threads_of_a_program_may_share_a_room(threader):
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(threader.room().add, CHAT))
    in_order = sorted(zip(answers, CHAT, strict=True), key=lambda pair: pair[0]["number"])
    room = threader.room()
    assert [answer for answer, _ in in_order] == [room.add(message) for _, message in in_order]
