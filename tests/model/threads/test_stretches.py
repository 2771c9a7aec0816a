import pickle
from pathlib import Path

import numpy as np
import pytest

from mars_corpus.support.workers import Workers
from mars_model import Threader
from mars_model.networks.links.model import AT_ONCE
from mars_model.threads import stretches
from tests.support import formats
from tests.support.commands import succeeds
from tests.support.logs import conversation, typed
from tests.support.threads import turns_of

SHORT = 5 * AT_ONCE


@pytest.mark.parametrize("live", [False, True])
def test_cutting_chats_changes_no_odds(live):
    said = conversation(length=2 * SHORT + 1)
    turns = turns_of({"time": time, "speaker": by, "text": typed(to, text)} for time, by, to, text in said)
    chats, model = [turns, [], turns[:SHORT], turns[:3]], Threader.from_pretrained().model
    sent = pickle.loads(pickle.dumps(model))  # as where workers are not forked
    cut = list(stretches.odds_of_chats(Workers(1, sent), chats, SHORT, live))
    whole = [odds for chat in chats for odds in model.odds(chat, live)]
    np.testing.assert_allclose([odds.links for odds in cut], [odds.links for odds in whole], atol=1e-6)
    assert [dict(odds.distant) for odds in cut] == [pytest.approx(dict(odds.distant), abs=1e-6) for odds in whole]


def test_workers_change_no_answer(monkeypatch):
    for seed, length in enumerate([SHORT + 70, 5]):
        formats.irssi("logs", conversation(length=length, seed=seed), f"#room{seed}.log")
    succeeds("mars-model", "threads", "logs", "--out", "alone.jsonl", "--workers", 1)
    monkeypatch.setattr(stretches, "SHORTEST", SHORT)
    succeeds("mars-model", "threads", "logs", "--out", "shared.jsonl", "--workers", 2)
    assert Path("shared.jsonl").read_text() == Path("alone.jsonl").read_text()
