"""Shared n-grams and the relations, against plain versions."""

from dataclasses import replace

import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from mars_model.chat.inputs import NOBODY, Inputs
from mars_model.chat.ngrams import WORDS
from mars_model.chat.texts import Description
from mars_model.embeddings.static import StaticVectors
from mars_model.models import Ranker
from mars_model.models.layers import TorchLayers
from mars_model.networks.ranker.relations import related_texts, relation_evidence
from mars_model.networks.ranker.sharing import shared
from tests.support.models import CPU, inputs_for

IDFS, BANDS = np.array([1.0, 2.0, 3.0, 7.0, 10.0]), [0, 0, 1, 3, 4]  # of five words
SAID = [("ann", "one"), ("ann", "two"), ("bob", "three"), ("cyd", "ann: four"), ("bob", "five")]
INPUTS = inputs_for([{"speaker": by, "text": text} for by, text in SAID], "dan", ["six"])


@given(st.integers(0, 2**32))
def test_what_is_shared_is_as_plain_loops_find_it(seed):
    random = np.random.default_rng(seed)
    has = random.random((6, len(IDFS))) < 0.5
    weights = has * IDFS / np.maximum(np.linalg.norm(has * IDFS, axis=1, keepdims=True), 1)
    described = [
        Description(row.nonzero()[0], IDFS[row], one[row], None) for row, one in zip(has, weights, strict=True)
    ]
    context, nicks, responses = (random.integers(len(has), size=(2, count)) for count in (4, 3, 3))
    speakers = random.integers(NOBODY, 3, size=(2, 4))
    found = shared(Inputs("", [], context, speakers, speakers, speakers, nicks, responses), 3, described)

    texts = np.hstack([context, responses])
    np.testing.assert_allclose(found.cosines[..., WORDS], weights[texts] @ weights[context].mT, atol=1e-6)
    np.testing.assert_allclose(found.by_words, (has[texts] @ weights[nicks].mT ** 2) ** 2, atol=1e-6)
    of_responses, of_pairs = np.zeros_like(found.of_responses), np.zeros_like(found.of_pairs)
    for sample, response, word in np.argwhere(has[responses]):
        users = speakers[sample, has[context[sample], word]].tolist()
        cell = response, BANDS[word], int(0 in users)
        of_responses[sample, *cell, min(sum(slot > 0 for slot in users), 2)] += 1
        for slot in set(users) - {NOBODY}:
            of_pairs[sample, slot, *cell] += 1
    np.testing.assert_array_equal(found.of_responses, of_responses)
    np.testing.assert_array_equal(found.of_pairs, of_pairs)


def test_each_message_is_paired_with_what_it_answers_continues_and_follows():
    assert {
        name: sorted(" ".join(INPUTS.texts[text] for text in pair) for pair in pairs)
        for name, pairs in related_texts(INPUTS.take(np.array([0, 0]))).items()
    } == {
        "answers": ["two four"],
        "continues": ["one two", "three five"],
        "follows": ["four five", "three four", "two three"],
    }


def test_the_relations_loss_teaches_the_scores_that_compare_a_response_with_a_message(encoder):
    torch.manual_seed(0)
    model = Ranker(Ranker.open_embeddings([encoder], CPU), Ranker.Config(width=16, second_network=False)).eval()
    optimizer = torch.optim.Adam([one for name, one in model.named_parameters() if ".relations." in name], 0.05)
    for _ in range(50):
        optimizer.zero_grad()
        output = model.output(INPUTS, model.prepare(INPUTS))
        model.loss(output, torch.tensor([1])).backward()
        optimizer.step()
    earlier, later = output.networks[0].texts[output.related["follows"]].unbind(1)
    follows = relation_evidence(TorchLayers(model)["networks.0"], earlier[None], later[None])[0, ..., 2]
    assert follows.argmax(1).tolist() == [0, 1, 2]


def test_a_message_for_nobody_is_scored_in_its_first_slot_alone_and_changes_no_other_row():
    model = Ranker(StaticVectors(), Ranker.Config()).eval()
    inputs, gathered = model.gatherer()(INPUTS.take(np.array([0, 0])), model.prepare(INPUTS))
    whole = model(inputs, gathered).pairs.detach()
    spared = model(replace(inputs, is_for_nobody=np.array([True, False])), gathered).pairs.detach()
    torch.testing.assert_close(spared[1], whole[1])
    torch.testing.assert_close(spared[0, 0], whole[0, 0])
    assert spared[0, 1:].max() < -1e8 < whole[0].min()
