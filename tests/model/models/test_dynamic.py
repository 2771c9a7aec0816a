"""The fast model against a literal reading of the paper, on torch's own GRU cell."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.functional import binary_cross_entropy

from mars_model.embeddings.vectors import words_of
from mars_model.models import Dynamic
from mars_model.models.dynamic.prefix_gru import PrefixGRU
from mars_model.training.critics import CLIP, Critics
from tests.support.models import CPU


def literal_gru(gru, inputs):
    state = gru.weight_hh.new_zeros(1, gru.weight_hh.shape[1])
    for vector in inputs:
        state = torch.gru_cell(vector[None], state, gru.weight_ih, gru.weight_hh)
    return state[0]


def literal_scores(model, row):
    def encode(text):
        vectors = model.embeddings.embed(words_of(text)[: model.config.words], "en")
        return literal_gru(model.message, torch.tensor(vectors).float() * model.config.word_length)

    said = [(turn["speaker"], encode(turn["text"])) for turn in row["context"]]
    agents = [
        literal_gru(model.agent, [vector if speaker == agent else torch.zeros_like(vector) for speaker, vector in said])
        for agent in (row["speaker"], *row["addressee_candidates"])
    ]
    features = torch.cat([agents[0], torch.stack(agents).amax(0)])
    addressees = torch.stack([torch.sigmoid(features @ model.to_addressee.weight.T @ agent) for agent in agents[1:]])
    responses = [
        torch.sigmoid(features @ model.to_response.weight.T @ encode(text)) for text in row["responses_10"][:2]
    ]
    return addressees, torch.stack(responses)


def literal_loss(row, addressees, responses):
    loss = binary_cross_entropy(responses, torch.tensor([1.0, 0.0]), reduction="sum")
    if row["addressee"] in (names := row["addressee_candidates"]):
        loss = loss - addressees[names.index(row["addressee"])].log()
        if false := [score for name, score in zip(names, addressees, strict=True) if name != row["addressee"]]:
            loss = loss - (1 - max(false)).log()
    return loss / 2


def test_scores_and_gradients_equal_equations_1_and_2(release, samples, encoder):
    torch.manual_seed(0)
    model = Dynamic(Dynamic.open_embeddings([encoder], CPU), Dynamic.Config(state=8, words=6))
    rows = next(release.tables("en", "test")).to_pylist()
    assert (
        {len(row["context"]) < 15 for row in rows}
        == {row["addressee"] in row["addressee_candidates"] for row in rows}
        == {True, False}
    )

    inputs = samples.inputs.take(slice(None), samples.inputs.responses[:, :2])
    output = model.output(inputs, model.prepare(inputs))
    literal = [literal_scores(model, row) for row in rows]
    for at, (addressees, responses) in enumerate(literal):
        torch.testing.assert_close(output.addressees[at, 1 : len(addressees) + 1].sigmoid(), addressees)
        torch.testing.assert_close(output.pairs[at, 0].sigmoid(), responses)

    fast = model.loss(output, torch.tensor(samples.addressee).long())
    slow = torch.stack([literal_loss(row, *scores) for row, scores in zip(rows, literal, strict=True)]).mean()
    torch.testing.assert_close(fast, slow)
    gradients = [torch.autograd.grad(loss, list(model.parameters())) for loss in (fast, slow)]
    torch.testing.assert_close(*gradients, rtol=1e-3, atol=1e-6)
    assert all(gradient.abs().max() > 1e-4 for gradient in gradients[0])


@given(st.lists(st.lists(st.integers(0, 2), max_size=5), min_size=1, max_size=6))
def test_the_prefix_gru_equals_a_plain_one_on_any_sequences(sequences):
    torch.manual_seed(0)
    gru, inputs = PrefixGRU(3, 4).double(), torch.randn(3, 3, dtype=torch.double, requires_grad=True)
    padded = np.array([sequence + [-1] * (5 - len(sequence)) for sequence in sequences])
    both = gru(inputs, padded, torch.from_numpy), torch.stack([literal_gru(gru, inputs[one]) for one in sequences])
    torch.testing.assert_close(*both)
    if any(sequences):
        torch.testing.assert_close(
            *(torch.autograd.grad(states.sin().sum(), [inputs, *gru.parameters()]) for states in both)
        )


@pytest.mark.parametrize("targets", [["de"], ["de", "it"]])
def test_the_critics_stay_clipped_and_bring_shifted_distributions_closer(targets):
    torch.manual_seed(0)
    critics = Critics([("en", target) for target in targets], 4, CPU)
    shifts = torch.nn.Parameter(torch.tensor([[3.0] * 4, [-3.0] * 4])[: len(targets)])
    optimizer = torch.optim.Adam([shifts], 0.02)
    for _ in range(200):
        features = {"en": torch.randn(32, 4)} | {
            one: torch.randn(32, 4) + shift for one, shift in zip(targets, shifts, strict=True)
        }
        critics.improve(features, 5)
        assert all(parameter.abs().max() <= CLIP for parameter in critics.distance.parameters())
        optimizer.zero_grad()
        critics.distance(features).backward()
        optimizer.step()
    assert shifts.abs().mean(1).max() < 1.5
