import numpy as np
import pytest
import torch

from mars_model import Threader
from mars_model.networks.layers import Layers
from mars_model.networks.links.answers import Answers, Odds
from mars_model.networks.links.choices import CHOICES, WINDOW
from mars_model.networks.links.features import PADDING
from mars_model.networks.links.hindsight import LATER
from mars_model.networks.links.model import AT_ONCE, LinkReader
from mars_model.networks.links.shortlist import Shortlist
from mars_model.threads.measures import link_measures
from mars_model.threads.task import LinksNetwork
from tests.support.logs import conversation
from tests.support.threads import turns_of

TURNS = turns_of(
    dict(zip(("time", "speaker", "addressee", "text"), said, strict=True)) for said in conversation(length=150)
)


@pytest.fixture(scope="module")
def threader():
    return Threader.from_pretrained()


@pytest.fixture
def model(threader):
    return threader.model


def links(odds):
    """The network's, before any distant links took their share of starting a thread."""
    return np.array([[one.links[0] + sum(dict(one.distant).values()), *one.links[1:]] for one in odds])


@pytest.mark.parametrize("bot", [None, "bob"])
def test_numpy_and_torch_agree(threader, model, bot):
    turns, network = [turn._replace(bot=bot) for turn in TURNS], LinksNetwork(model.config, model.lexicon).eval()
    network.load_arrays(threader.stored.weights)
    with torch.no_grad():
        reading, in_hindsight = network([PADDING] * WINDOW + turns)
    for logits, live in ((reading.logits, True), (in_hindsight, False)):
        calibrated = logits / model.temperature + model.own_bias * torch.tensor(reading.pairs.features["mine"])
        np.testing.assert_allclose(links(model.odds(turns, live)), calibrated.softmax(1), atol=1e-4)
    for ours, theirs in zip(model.odds(turns), reading.redirections, strict=True):
        assert ours.redirections == pytest.approx(theirs, abs=1e-4)


@pytest.mark.parametrize("cut", [1, 2, WINDOW + 1, AT_ONCE, AT_ONCE + 1, 2 * AT_ONCE, 2 * AT_ONCE + 1, 149])
def test_no_live_answer_depends_on_a_later_message(model, cut):
    np.testing.assert_allclose(links(LinkReader(model).odds(TURNS[:cut])), links(model.odds(TURNS))[:cut], atol=1e-4)


@pytest.mark.parametrize("cut", [30, AT_ONCE, AT_ONCE + 1, 110])
def test_hindsight_reads_the_next_messages_and_no_more(model, cut):
    of_part, of_whole = links(model.odds(TURNS[:cut], live=False)), links(model.odds(TURNS, live=False))[:cut]
    np.testing.assert_allclose(of_part[:-LATER], of_whole[:-LATER], atol=1e-4)
    assert np.abs(of_part - of_whole).max() > 1e-3


@pytest.mark.parametrize("size", [1, 16, CHOICES])
def test_the_links_among_listed_choices_are_the_plain_ones(size):
    random = np.random.default_rng(size)
    given, shortlist = random.random((WINDOW + 3, CHOICES)), Shortlist.of(random.random((3, CHOICES)), size)
    for new, (found, listed) in enumerate(zip(shortlist.links_among(given), shortlist.distances, strict=True), WINDOW):
        plain = [[given[new - row, column - row] * (column >= row) for column in listed] for row in listed]
        np.testing.assert_array_equal(found, plain)


def test_a_shortlist_has_the_start_of_a_thread_and_the_likeliest_others():
    logits, layers = np.zeros((2, CHOICES)), Layers({})
    logits[0, [0, 40, 7]], logits[1, [0, 60]] = (-9, 2, 1), (9, 1)
    shortlist = Shortlist.of(logits, 3)
    assert shortlist.distances.tolist() == [[0, 7, 40], [0, 1, 60]]  # of equal ones, the nearest
    assert shortlist.take(layers, logits).tolist() == [[-9, 1, 2], [9, 0, 1]]
    changed = shortlist.put(layers, logits, shortlist.take(layers, logits) + 1)
    assert np.argwhere(changed - logits).tolist() == [[0, 0], [0, 7], [0, 40], [1, 0], [1, 1], [1, 60]]


def test_whoever_goes_on_with_their_own_message_keeps_its_addressee():
    answers = Answers()
    said = [("ann", {0: 1}), ("bob", {0: 0.3, 1: 0.7}), ("bob", {1: 0.9, 2: 0.1})]
    for speaker, shares in said:
        answer = answers.add(
            PADDING._replace(speaker=speaker), Odds(np.array([shares.get(at, 0) for at in range(CHOICES)]), {})
        )
    assert (answer.reply_to, answer.thread, answer.addressee) == (1, 0, "ann")
    assert answer.addressees == pytest.approx({"ann": 0.9 * 0.7 + 0.1, None: 0.9 * 0.3})


def test_a_message_can_turn_away_from_the_one_that_it_replies_to():
    answers, to_the_last = Answers(), np.eye(CHOICES)[1]
    answers.add(PADDING._replace(speaker="nova"), Odds(np.eye(CHOICES)[0], {}))
    answer = answers.add(PADDING._replace(speaker="ann"), Odds(to_the_last, {None: 0.7, "nova": 0.1}))
    assert (answer.reply_to, answer.thread, answer.is_for("nova")) == (0, 0, False)
    assert answer.addressees == pytest.approx({None: 0.7, "nova": 0.3})


def test_the_measures_on_a_case_that_is_worked_out_here():
    true = {(1, 1), (1, 2), (3, 3), (3, 4), (4, 5), (6, 6)}  # threads 12, 345 and 6
    assert set(link_measures([(true, {2: 1, 4: 3, 5: 4})]).values()) == {100}
    found = link_measures([(true, {2: 1, 4: 3})])  # 12, 34, 5 and 6
    variation = (2 * np.log(3 / 2) + np.log(3)) / 6
    assert found == pytest.approx(
        {"link_f": 500 / 6, "vi": 100 * (1 - variation / np.log(6)), "one_to_one": 500 / 6, "thread_f": 50}
    )
