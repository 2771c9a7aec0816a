import json
import random
import runpy
from pathlib import Path

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from mars_model import Selector
from mars_model.chat.inputs import inputs_of
from mars_model.embeddings.static import StaticVectors
from mars_model.networks.ranker.subjects import Subjects, package_subjects
from mars_model.networks.ranker.topic import LONG_CHAT, topic_scores
from tests.support.threads import turns_of

ROOT = Path(__file__).parents[2]


def cases(name):
    return list(map(json.loads, (ROOT / "benchmarks" / name).read_text("utf-8").splitlines()))


def test_the_selector_finds_most_answers_in_other_words():
    tuning = cases("paraphrases-dev.jsonl")
    asked = [{key: case[key] for key in ("context", "speaker", "responses")} for case in tuning]
    found = [prediction["responses"][0]["index"] for prediction in Selector.from_pretrained().predict(asked)]
    assert np.mean(np.equal(found, [case["answer"] for case in tuning])) > 0.67


def test_no_text_that_it_learns_from_is_a_near_copy_of_one_in_a_case():
    every = cases("paraphrases.jsonl") + cases("paraphrases-dev.jsonl")
    held_out = list(
        {text for case in every for text in [*case["responses"], *(one["text"] for one in case["context"])]}
    )
    paths = list(ROOT.glob("builder_scripts/exchanges/*.txt"))
    exchanges = [line.split(" | ") for path in paths for line in path.read_text("utf-8").splitlines()]
    assert set(map(len, exchanges)) == {4}
    trigrams = TfidfVectorizer(analyzer="char", ngram_range=(3, 3), binary=True, use_idf=False)
    vectors = trigrams.fit_transform(held_out + [text for exchange in exchanges for text in exchange])
    assert (vectors[len(held_out) :] @ vectors[: len(held_out)].T).max() < 0.6 + 1e-6


def test_the_recipe_learns_from_its_encoder_which_words_go_together():
    recipe, vectors = runpy.run_path(str(ROOT / "builder_scripts/train_subjects.py")), StaticVectors()
    random.seed(0)
    words = random.sample([word for phrase in recipe["phrases_in"]("en") for word in phrase.split()[1::2]], 120)
    subject_of = {word: at % 8 for at, word in enumerate(words)}
    written = [[random.choices(words[at % 8 : 80 : 8], k=4) for at in range(400)]]
    asked, only_in_phrases = words[:8], words[80:]

    def encode(texts):
        return np.eye(vectors.width)[[subject_of[text] for text in texts]]

    subjects = Subjects(recipe["train"](written, [only_in_phrases], encode, vectors), vectors)
    found = (subjects(only_in_phrases) @ subjects(asked).T).argmax(1)
    assert found.tolist() == [subject_of[word] for word in only_in_phrases]


def test_a_texts_vector_does_not_depend_on_the_others():
    texts = ["", "I am so hungry", "🙂", "\ud83d", "ラザニア " * 500]
    together = package_subjects()(texts)
    np.testing.assert_allclose(together, [package_subjects()([text])[0] for text in texts], atol=1e-4)
    np.testing.assert_allclose(np.linalg.norm(together, axis=1), 1, atol=1e-3)


@pytest.mark.parametrize(("length", "counts"), [(0, False), (1, True), (LONG_CHAT - 1, True), (LONG_CHAT, False)])
def test_the_subject_counts_only_in_a_short_chat(length, counts):
    turns = turns_of([{"speaker": "ann", "text": "I am so hungry"}] * length)
    ((scores,),) = topic_scores(inputs_of(turns, "bob", ["there is lasagne in the oven", "reboot the router"], 50))
    assert scores[0] > scores[1] if counts else not scores.any()
