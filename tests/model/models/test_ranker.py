"""Each of the ranker's switches takes away what it names and nothing else, and a name counts for its owner."""

import pytest
import torch

from mars_model.models import Ranker
from tests.support.logs import write
from tests.support.models import CPU, inputs_for

ONLY = dict.fromkeys(["addresses", "overlap", "coverage", "ngrams", "encoder", "joint", "names"], False)
CONTEXT = [("ann", None, "lorem ipsum"), ("bea", "ann", "dolor sitam"), ("cyd", None, "magna aliqu")]


@pytest.fixture
def ranker():
    vectors = Ranker.open_embeddings([str(write("words.vec", ["quick 1 0", "rapid 0 1"]))], CPU)

    def make(**switches):
        torch.manual_seed(0)
        model = Ranker(vectors, Ranker.Config(**switches)).eval()
        model.rarity.ngrams.table[:] = 80  # every n-gram is equally common, so only the switched parts tell texts apart
        return model

    return make


def pairs(model, responses, context=CONTEXT):
    inputs = inputs_for([{"speaker": by, "addressee": to, "text": text} for by, to, text in context], "dan", responses)
    with torch.no_grad():
        return model.output(inputs, model.prepare(inputs)).pairs[0]


def notices(model, switch):
    if switch == "addresses":
        other = [CONTEXT[0], ("bea", "cyd", CONTEXT[1][2]), CONTEXT[2]]
        return not torch.allclose(pairs(model, ["wxyz"]), pairs(model, ["wxyz"], other))
    if switch == "joint":
        gaps = pairs(model, ["wxyz", "Is it far? Yes!"]).diff()
        return not torch.allclose(gaps, gaps[:1], atol=1e-5)
    # Of like length and shape: one is in the context or has a frozen vector, and any two have their own learnt ones.
    marked = {"overlap": "lorem", "coverage": "lorem", "encoder": "quick", "ngrams": "zyxwv"}[switch]
    return not torch.allclose(*pairs(model, [marked, "qwxyz"]).T, atol=1e-6)


@pytest.mark.parametrize("switch", ["addresses", "overlap", "coverage", "ngrams", "encoder", "joint"])
def test_a_switch_alone_decides_whether_the_model_notices_its_part(ranker, switch):
    assert notices(ranker(**ONLY | {switch: True}), switch)
    assert not notices(ranker(**ONLY), switch)


@pytest.mark.parametrize("named", ["restart it, bea", "Bea restart it", "restart bea it"])
def test_whatever_the_weights_a_name_counts_for_its_owner_alone(ranker, named):
    model = ranker()
    for parameter in model.parameters():
        parameter.data += torch.randn_like(parameter) / 10
    plain, with_name = pairs(model, ["restart it", named]).log_softmax(0).T
    gains = (with_name - plain)[1:]
    assert (gains > 0).tolist() == [False, True, False]  # cyd, bea, ann


def test_without_the_names_switch_a_name_is_read_as_any_word(ranker):
    plain, with_name = pairs(ranker(**ONLY), ["restart it", "restart it, bea"]).log_softmax(0).T
    torch.testing.assert_close(plain, with_name)


def test_a_message_that_is_days_old_reaches_the_model(ranker):
    def scores(first_day):
        context = [{"speaker": "ann", "text": "hi", "time": f"{day} 10:00"} for day in (first_day, "2020-01-09")]
        inputs = inputs_for(context, "dan")
        return model.output(inputs, model.prepare(inputs)).addressees

    model = ranker()
    assert not torch.allclose(scores("2020-01-09"), scores("2020-01-02"))
