from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mars_corpus.documents.document import Document
from mars_corpus.messages import Message
from mars_corpus.options import PROTOCOLS, BuildOptions
from mars_corpus.pipeline.sampling import count_words
from mars_corpus.release.schema import TURN, text_key
from mars_corpus.samples.drawing import Chat, draw_samples, text_numbers
from mars_corpus.samples.pools import Pools
from mars_corpus.samples.shards import next_occurrence
from mars_corpus.samples.splits import assign_splits
from tests.support.logs import rows

NICKS = st.sampled_from(["ann", "bob", "bot"])
TEXTS = st.sampled_from(["thanks", "Thanks", "thanks  ", *(f"text {number}" for number in range(25))])


def turns_of(fewest, most):
    return st.lists(st.tuples(NICKS, st.none() | NICKS, TEXTS), min_size=fewest, max_size=most)


def messages_of(turns):
    return [Message(0, "", by, text, to, bot=by == "bot") for by, to, text in turns]


@given(turns_of(40, 100), st.sampled_from(PROTOCOLS), st.integers(1, 4))
def test_every_draw_follows_the_rules(turns, protocol, context):
    said = messages_of(turns)
    keys, hard = [text_key(message.text) for message in said], protocol != "paper"
    [(_, draw, dropped)] = draw_samples(
        [Chat(Document("#x", None, said))], BuildOptions(protocol=protocol, context=context)
    )

    expected = {}
    for at, (speaker, addressee, _) in enumerate(turns):
        barred = {keys[at], *(keys[max(at - context, 0) : at] if hard else ())}
        pool = {n for n, key in enumerate(keys) if key not in barred}
        if hard:
            pool = {n for n in pool if said[n].addressee and not said[n].bot}
        if protocol == "speaker":
            pool = {n for n in pool if said[n].speaker == speaker}
        is_sample = addressee in {message.speaker for message in said[:at]} - {speaker} and not (hard and said[at].bot)
        if is_sample and len({keys[n] for n in pool}) >= 9:
            expected[at] = pool
    assert draw.position.tolist() == list(expected)
    assert len(expected) + dropped.total() == sum(bool(message.addressee) for message in said)
    for at, false in zip(draw.position, draw.false, strict=True):
        assert set(false) <= expected[at]
        assert len({keys[n] for n in false}) == 9


@given(st.lists(st.tuples(turns_of(0, 3), turns_of(1, 3) | turns_of(60, 70)), max_size=3), st.sampled_from(PROTOCOLS))
def test_a_document_is_drawn_for_alike_whatever_others_go_with_it(parts, protocol):
    chats = [
        Chat(Document(f"#{at}", None, messages_of(own)), messages_of(lead_in))
        for at, (lead_in, own) in enumerate(parts)
    ]
    options = BuildOptions(protocol=protocol, context=2)
    for chat, together in zip(chats, draw_samples(chats, options), strict=True):
        [alone] = draw_samples([chat], options)
        np.testing.assert_equal(tuple(together.draw), tuple(alone.draw))
        assert together.dropped == alone.dropped


@given(st.lists(st.text(max_size=3) | st.text("sSßΣςσİi̇ \xa0\n𐐀𐐨", max_size=3)))
def test_texts_are_numbered_by_their_keys_in_order_of_appearance(texts):
    keys = list(dict.fromkeys(map(text_key, texts)))
    assert text_numbers(texts).tolist() == [keys.index(text_key(text)) for text in texts]


@given(st.lists(st.text("a é\t\n", max_size=6)))
def test_words_are_counted_as_split_would(texts):
    assert count_words(texts) == sum(len(text.split()) for text in texts)


@given(st.lists(st.integers(0, 3)))
def test_the_next_occurrence_is_the_plain_one(values):
    plain = [[*values, value].index(value, at + 1) for at, value in enumerate(values)]
    assert next_occurrence(np.array(values)).tolist() == plain


def test_draws_are_uniform_over_messages():
    keys = np.array([0, 1, 1, 1, 2, 3, 3, 4])
    samples, uniform = np.full(14_000, 4), np.random.default_rng(0).random((2, 14_000))
    drawn = Pools(np.arange(8), np.zeros(8, int), keys).draw(samples, samples[:, None], uniform)
    counts = np.bincount(drawn[:, 0])
    assert counts[4] == 0
    assert np.abs(np.delete(counts, 4) - 2000).max() < 150


def test_rows_agree_with_the_corpus(release):
    documents = {document["document"]: document["messages"] for document in rows(release, "de-corpus")}
    for row in rows(release, "de"):
        *before, said = (message for message in documents[row["document"]] if message["line"] <= row["line"])
        context = [{key: message[key] for key in TURN.names} for message in before[-15:]]
        others = dict.fromkeys(turn["speaker"] for turn in reversed(context) if turn["speaker"] != said["speaker"])
        assert (row["id"], row["context"]) == (f"{row['document']}:{said['line']}", context)
        assert (row["speaker"], row["addressee"]) == (said["speaker"], said["addressee"])
        assert row["addressee_candidates"] == list(others)
        assert row["agents_so_far"] == len({message["speaker"] for message in (*before, said)})
        assert row["responses_2"][row["label_2"]] == row["responses_10"][row["label_10"]] == said["text"]
        assert set(row["responses_2"]) < set(row["responses_10"])


def test_more_days_move_no_old_day_once_every_split_is_filled():
    names = [f"day{number}/#x" for number in range(2000)]
    few, many = (assign_splits(some, some, BuildOptions()) for some in (names[:300], names))
    assert few.items() <= many.items()
    assert 1750 < Counter(many.values())["train"] < 1850
    assert many != assign_splits(names, names, BuildOptions(seed=1))


@given(st.integers(3, 8), st.integers(0, 1000), st.sampled_from([(90, 5, 5), (2, 49, 49), (80, 20, 0)]))
def test_three_documents_fill_every_split_that_has_a_share(count, seed, split):
    names = list(map(str, range(count)))
    used = set(assign_splits(names, names, BuildOptions(seed=seed, split=split)).values())
    assert used == {name for name, share in zip(("train", "validation", "test"), split, strict=True) if share}
