"""A saved room goes on as if it had never stopped, and holds nothing that was deleted."""

import gc
import json
import random
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import FunctionType, ModuleType

import pytest

from mars_corpus.errors import MarsError
from mars_model import Selector, Threader
from tests.support.logs import conversation, typed

FILE = Path("room.json")
CHAT = [{"id": at, "speaker": by, "text": typed(to, text)} for at, (_, by, to, text) in enumerate(conversation())]
WORDINGS = ["{text}", "{text}", "hey Nova, {text}", "<@9> {text}", "{text} ノヴァ", "{text}, {name}?", "{long} {name}"]


@pytest.fixture(scope="module")
def threader():
    return Threader.from_pretrained()


def random_chat(rng, length, has_ids, has_times):
    """It has newcomers, names in other letter cases, replies, long texts, pictures, and times that go back."""
    turns, time = conversation(length=length, seed=rng.random()), datetime(2027, 1, 1, 23, 30, tzinfo=UTC)
    for at, (_, speaker, addressee, text) in enumerate(turns):
        text = rng.choice(WORDINGS).format(text=text, long=f"{text} " * 12, name=rng.choice(turns)[1])
        message = {
            "speaker": rng.choice([speaker, speaker, speaker.upper(), "Nova", f"guest {at}"]),
            "text": None if rng.random() < 0.05 else typed(rng.choice([addressee, None]), text),
        }
        time += timedelta(seconds=rng.randrange(-20, 120))
        if has_times and rng.random() < 0.9:
            message["time"] = rng.choice([time.isoformat(), f"{time:%H:%M}"])
        if at and rng.random() < 0.2:
            message["reply_to"] = 9_000 * has_ids + rng.randrange(at)
        yield message | ({"id": 9_000 + at} if has_ids else {})


@pytest.mark.parametrize("seed", range(8))
def test_a_room_that_is_saved_and_loaded_answers_as_one_that_never_stopped(threader, run, monkeypatch, seed):
    rng, (has_ids, has_times, has_bot) = random.Random(seed), (bool(seed >> bit & 1) for bit in range(3))
    if has_ids == has_times:  # these also outgrow what a room remembers
        monkeypatch.setattr("mars_model.chat.reader.REMEMBERED", 110)
        monkeypatch.setattr("mars_model.networks.links.answers.REMEMBERED", 110)
    selector, bot = Selector.from_pretrained(run), {"bot": "Nova", "aliases": ["ノヴァ", "<@9>"]} if has_bot else {}
    steady, stopping = (threader.room(["Zed"], **bot, selector=selector) for _ in range(2))
    chat, stops = list(random_chat(rng, 130, has_ids, has_times)), {0, *rng.sample(range(130), 5)}
    for at, message in enumerate(chat):
        if at in stops:
            stopping.save(FILE)
            stopping = threader.load_room(FILE, selector=selector)
            assert stopping.rank("Nova", ["yes", "Zed: no"]) == steady.rank("Nova", ["yes", "Zed: no"])
        assert stopping.add(message) == steady.add(message)

        earlier, text = rng.randint(rng.choice([0, max(at - 5, 0)]), at), rng.choice([None, rng.choice(chat)["text"]])
        if rng.random() < 0.15:
            key = 9_000 * has_ids + earlier
            changed = [room.edit(key, text) if text else room.delete(key) for room in (stopping, steady)]
            assert changed[0] == changed[1]
        elif has_ids and rng.random() < 0.1:
            assert stopping.add(chat[earlier]) == steady.add(chat[earlier])
    assert stopping.state() == steady.state()


def holds(root, word):
    """Whether any text that can be reached from `root` has the word, not counting ways through code."""
    seen, waiting = {}, [root]
    while waiting:
        one = waiting.pop()
        if isinstance(one, str) and word in one.lower():
            return True
        if id(one) not in seen and not isinstance(one, type | ModuleType | FunctionType):
            seen[id(one)] = one
            waiting += [*gc.get_referents(one), *(one if isinstance(one, dict) else ())]
    return False


@pytest.mark.parametrize("later", [0, 65])  # messages, so that it is within the threads model's window or beyond it
@pytest.mark.parametrize("new_text", [None, "never mind"])
def test_a_deleted_or_replaced_text_is_in_neither_the_file_nor_memory(threader, run, later, new_text):
    room = threader.room(bot="Nova", selector=Selector.from_pretrained(run))
    room.add({"id": "gone", "speaker": "ann", "text": "Zorblat, says Nova, is a zorblat"})
    for at in range(later):
        room.add(CHAT[at % len(CHAT)] | {"id": at})
    room.rank("Nova", ["yes"])
    room.save(FILE)
    assert holds(room, "zorblat")
    assert "zorblat" in FILE.read_text("utf-8")

    assert room.edit("gone", new_text) if new_text else room.delete("gone")
    room.save(FILE)
    assert not holds(room, "zorblat")
    assert "zorblat" not in FILE.read_text("utf-8").lower()
    assert list(Path().iterdir()) == [FILE]
    assert room.add({"id": "reply", "speaker": "bob", "text": "what?", "reply_to": "gone"})["addressee"] == "ann"


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda state: json.dumps(state)[:-20], "Cannot read the room"),
        (lambda state: "[" * 100_000, "Cannot read the room"),
        (lambda state: "[]", "not a saved room"),
        (lambda state: '{"name": "my notes"}', "not a saved room"),
        (lambda state: json.dumps(state | {"turns": [{"text": 3}]}), "damaged"),
        (lambda state: json.dumps(state | {"answers": state["answers"] | {"recent": []}}), "damaged"),
        (lambda state: json.dumps(state | {"format_version": 2}), "newer version"),
    ],
)
def test_a_file_that_cannot_be_loaded_is_a_clear_error(threader, spoil, said):
    room = threader.room()
    room.add(CHAT[0])
    FILE.write_text(spoil(room.state()))
    with pytest.raises(MarsError, match=said):
        threader.load_room(FILE)


def test_a_missing_file_is_a_clear_error(threader):
    with pytest.raises(MarsError, match=r"room\.json.*start a new room"):
        threader.load_room(FILE)


def test_a_file_that_is_not_a_saved_room_is_not_overwritten(threader):
    FILE.write_text('{"name": "my notes"}')
    with pytest.raises(MarsError, match="Choose another file"):
        threader.room().save(FILE)
    assert FILE.read_text() == '{"name": "my notes"}'


def test_one_thread_may_save_a_room_while_another_adds_to_it(threader):
    room, states, interval = threader.room(), {}, sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(1) as pool:
            adding = pool.submit(list, map(room.add, CHAT))
            while not adding.done():
                room.save(FILE)
                state = json.loads(FILE.read_bytes())
                states[len(state["turns"])] = state
    finally:
        sys.setswitchinterval(interval)
    answers, steady = adding.result(), threader.room()
    for at, message in enumerate(CHAT):
        assert at not in states or states[at] == json.loads(json.dumps(steady.state()))
        assert answers[at] == steady.add(message)
    assert states
