"""Coverage and the relations, against plain versions."""

import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st
from mars_model.data.conversations import as_inputs, read_conversation
from mars_model.models.ranker.coverage import coverage
from mars_model.models.ranker.relations import Relations, related_texts
from scipy import sparse

from mars_model.data.samples import NOBODY

IDFS, BANDS = np.array([1.0, 2.0, 3.0, 7.0, 10.0]), [0, 0, 1, 3, 4]  # of five n-grams


@given(st.integers(0, 2**32))
def test_coverage_counts_as_a_plain_loop_does(seed):
    random = np.random.default_rng(seed)
    has = random.random((6, len(IDFS))) < 0.5
    context, responses = random.integers(6, size=(2, 4)), random.integers(6, size=(2, 3))
    speakers = random.integers(NOBODY, 3, size=(2, 4))
    found = coverage(sparse.csr_matrix(has * IDFS), context, speakers, responses)

    of_responses, of_pairs = map(np.zeros_like, found)
    for (sample, column), response in np.ndenumerate(responses):
        for ngram in np.flatnonzero(has[response]):
            users = [slot for slot, text in zip(speakers[sample], context[sample], strict=True) if has[text, ngram]]
            cell = column, BANDS[ngram], int(0 in users)
            of_responses[sample, *cell, min(sum(slot > 0 for slot in users), 2)] += 1
            for slot in set(users) - {NOBODY}:
                of_pairs[sample, slot, *cell] += 1
    np.testing.assert_array_equal(found.of_responses, of_responses)
    np.testing.assert_array_equal(found.of_pairs, of_pairs)


def test_each_message_is_paired_with_what_it_answers_continues_and_follows():
    said = [("ann", "one"), ("ann", "two"), ("bob", "three"), ("cyd", "ann: four"), ("bob", "five")]
    asked = {"context": [{"speaker": by, "text": text} for by, text in said], "speaker": "dan"}
    inputs = as_inputs([read_conversation(asked, 15)] * 2, 15)
    assert {
        name: sorted(" ".join(inputs.texts[text] for text in pair) for pair in pairs)
        for name, pairs in related_texts(inputs).items()
    } == {
        "answers": ["two four"],
        "continues": ["one two", "three five"],
        "follows": ["four five", "three four", "two three"],
    }


def test_the_relations_loss_teaches_the_scores_that_compare_a_response_with_a_message():
    torch.manual_seed(0)
    relations, vectors = Relations(16), torch.randn(8, 16)
    nothing = np.zeros((0, 2), int)
    related = {"answers": np.arange(8).reshape(2, 4).T, "continues": nothing, "follows": nothing}
    optimizer = torch.optim.Adam(relations.parameters(), 0.05)
    for _ in range(50):
        optimizer.zero_grad()
        relations.loss(vectors, related, torch.tensor).backward()
        optimizer.step()
    assert relations(vectors[None, :4], vectors[None, 4:])[0, ..., 0].argmax(1).tolist() == [0, 1, 2, 3]
