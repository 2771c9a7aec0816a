"""Coverage and the relations, against plain versions."""

import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from mars_model.chat.inputs import NOBODY
from mars_model.chat.ngrams import WORDS
from mars_model.chat.overlap import Ngrams
from mars_model.models import Ranker
from mars_model.models.layers import TorchLayers
from mars_model.networks.ranker.coverage import coverage
from mars_model.networks.ranker.relations import related_texts, relation_evidence
from tests.support.models import CPU, inputs_for

IDFS, BANDS = np.array([1.0, 2.0, 3.0, 7.0, 10.0]), [0, 0, 1, 3, 4]  # of five words
SAID = [("ann", "one"), ("ann", "two"), ("bob", "three"), ("cyd", "ann: four"), ("bob", "five")]
INPUTS = inputs_for([{"speaker": by, "text": text} for by, text in SAID], "dan", ["six"])


def ngrams(has):
    owners, words = has.nonzero()
    return Ngrams(len(has), owners, words, IDFS[words], IDFS[words])


@given(st.integers(0, 2**32))
def test_coverage_counts_as_a_plain_loop_does(seed):
    random = np.random.default_rng(seed)
    context, responses = (random.random((count, len(IDFS))) < 0.5 for count in (4, 3))
    speakers = random.integers(NOBODY, 3, size=4)
    found = coverage(ngrams(context), speakers, 3, ngrams(responses))

    of_responses, of_pairs = map(np.zeros_like, found)
    for response, word in np.argwhere(responses):
        users = speakers[context[:, word]].tolist()
        cell = response, WORDS, BANDS[word], int(0 in users)
        of_responses[*cell, min(sum(slot > 0 for slot in users), 2)] += 1
        for slot in set(users) - {NOBODY}:
            of_pairs[slot, *cell] += 1
    np.testing.assert_array_equal(found[0], of_responses)
    np.testing.assert_array_equal(found[1], of_pairs)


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
