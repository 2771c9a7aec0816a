import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import mars_model
from mars_corpus.errors import MarsError
from mars_model.evaluation.functions import batches
from tests.support.commands import refuses, succeeds
from tests.support.logs import rows, write

ROOT = Path(__file__).parents[3]
EXAMPLE = ROOT / "examples/sentence_similarity.py"
PAGE = (ROOT / "docs/scoring.md").read_text("utf-8")
KEYS = {"language", "context", "speaker", "addressee_candidates", "responses"}


@pytest.fixture
def score(release):
    return lambda system, **more: mars_model.score(system, release.folder, languages=["de"], **more)


@pytest.fixture
def true_texts(release):
    """By the last message of the context."""
    return {row["context"][-1]["text"]: row["responses_2"][row["label_2"]] for row in rows(release, "de")}


def longest(question):
    return {"addressee": question["context"][-1]["speaker"], "scores": list(map(len, question["responses"]))}


def test_a_function_scores_as_its_file_and_as_the_command(release, score):
    found = score(longest, subset=40, predictions="longest.jsonl")
    assert score("longest.jsonl", subset=40) == found
    write("mine/helpers.py", "size = len")
    answer = '{"addressee": question["context"][-1]["speaker"], "scores": list(map(size, question["responses"]))}'
    write("mine/mine.py", ["from helpers import size", "def longest(question):", "  print(1)", f"  return {answer}"])
    where = "--dataset", release.folder, "--languages", "de", "--subset", 40
    assert json.loads(succeeds("mars-model", "score", "mine/mine.py:longest", *where, "--json")) == found
    assert "Recall at 5" in succeeds("mars-model", "score", "longest.jsonl", *where)


def test_a_question_holds_no_answer_and_nor_does_any_before_it(score, true_texts):
    said, sizes = set(), []

    def spy(question):
        assert question.keys() == KEYS
        assert true_texts[question["context"][-1]["text"]] not in said
        said.update(turn["text"] for turn in question["context"])
        sizes.append(len(question["responses"]))
        question["context"].clear()
        return {"addressee": None, "response": 0}

    samples = score(spy)[0]["samples"]
    assert sizes == [10, 2] * samples


def test_a_batch_holds_no_answer_and_scores_as_single_questions_do(score, true_texts):
    sizes = []

    def together(questions):
        said = {turn["text"] for question in questions for turn in question["context"]}
        assert said.isdisjoint(true_texts[question["context"][-1]["text"]] for question in questions)
        assert len({len(question["responses"]) for question in questions}) == 1
        sizes.append(len(questions))
        return map(longest, questions)

    assert [one | {"method": "longest"} for one in score(mars_model.batched(size=4)(together))] == score(longest)
    assert max(sizes) == 4


@given(st.lists(st.integers(0, 30), max_size=80), st.integers(1, 9))
def test_batches_hold_each_sample_once_and_apart_from_its_answer(texts, size):
    turns = [{"speaker": "ann", "text": text} for text in texts]
    samples = [
        {"id": at, "context": turns[max(at - 4, 0) : at], "speaker": "ann", "responses_2": [text], "label_2": 0}
        for at, text in enumerate(texts)
    ]
    made = list(batches(samples, size))
    assert sorted(one["id"] for batch in made for one in batch) == list(range(len(texts)))
    for batch in made:
        assert len(batch) <= size
        assert not any(turns[one["id"]] in other["context"] for one in batch for other in batch if other is not one)


@pytest.mark.parametrize("array", [list, np.array, torch.tensor])
def test_recall_and_the_reciprocal_rank_are_those_of_the_true_response(score, true_texts, array):
    def third(question):
        true = question["responses"].index(true_texts[question["context"][-1]["text"]])
        scores = [-float((at - true + 2) % len(question["responses"])) for at in range(len(question["responses"]))]
        return {"addressee": None, "scores": array(scores)}

    two, _, ten, _ = score(third, subset=10)
    keys = "res", "recall_at_1", "recall_at_2", "recall_at_5", "mrr"
    assert ([two[key] for key in keys], [ten[key] for key in keys]) == ([100] * 5, [0, 0, 0, 100, 33.33])


def test_equal_scores_earn_no_more_than_the_first_position(score):
    level = score(lambda question: {"addressee": None, "scores": [0] * len(question["responses"])})[-1]
    first = score(lambda _: {"addressee": None, "response": np.int64(0)}, against=longest)
    assert level["recall_at_1"] == first[3]["res"] < level["recall_at_5"] < 70
    assert not any("mrr" in one for one in first)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("1 / 0", r"choose raised ZeroDivisionError at .*mine.py, line 2: division"),
        ("__import__('json').loads('')", r"raised JSONDecodeError at .*mine.py, line 2"),
        ("question['label_2']", "KeyError"),
        ("exit(3)", "SystemExit"),
        ("None", "returned None .that is no dict"),
        ("{'response': 0}", "addressee: Field required"),
        ("{'addressee': None}", "neither a response nor scores"),
        ("{'addressee': None, 'response': 2}", "Count from 0"),
        ("{'addressee': None, 'response': True}", "valid integer"),
        ("{'addressee': None, 'response': question['responses'][0]}", "valid integer"),
        ("{'addressee': None, 'scores': [1, 2]}", "scores must be 10 numbers"),
        ("{'addressee': None, 'scores': [float('nan')] * 10}", "NaN"),
    ],
)
def test_a_failure_names_the_sample_and_the_cause(release, answer, cause):
    write("mine.py", ["def choose(question):", f"    return {answer}"])
    said = refuses("mars-model", "score", "mine.py:choose", "--dataset", release.folder, "--languages", "de")
    assert re.search(rf"For the sample 2020-01-07/#ubuntu-de:\d+, .*{cause}", said)


def test_a_function_that_cannot_be_found_or_loaded_gets_one_line(release, score):
    write("mine.py", "def choose(question): ..."), write("broken.py", "def choose(:")
    causes = {"mine.py": "as in mine.py:choose", "mine.py:chose": "no function called chose", "x.py:f": "no file x.py"}
    for system, cause in (causes | {"broken.py:choose": "Loading broken.py raised SyntaxError"}).items():
        assert cause in refuses("mars-model", "report", "partner", system, "--dataset", release.folder)
    with pytest.raises(MarsError, match="one answer for each"):
        score(mars_model.batched(lambda questions: []))
    with pytest.raises(MarsError) as caught:
        score(lambda _: 1 / 0)
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


def test_the_batched_system_of_the_docs_runs(release, capsys):
    Path("m-ars").symlink_to(release.folder)
    exec(re.search(r"```python\n(import mars_model\n.*?)```", PAGE, re.DOTALL)[1], {})
    assert re.fullmatch(r"macro [\d.]+ \[[\d.]+, [\d.]+\]\n", capsys.readouterr().out)


def test_the_ten_line_system_of_the_docs_gets_intervals_and_p_values(release, encoder):
    source = EXAMPLE.read_text()
    assert len(source.splitlines()) == 10
    assert f"```python\n{source}```" in PAGE
    shutil.copytree(encoder, re.search(r'Transformer\("(.*)"\)', source)[1])  # a folder wins over the Hub
    where = "--dataset", release.folder, "--languages", "de", "--subset", 12
    *_, ours = json.loads(succeeds("mars-model", "report", "partner", f"mine={EXAMPLE}:choose", *where, "--json"))
    assert (ours["method"], ours["language"], ours["candidates"]) == ("mine", "macro", 10)
    assert ours["mrr_interval"][0] < ours["mrr"] < ours["mrr_interval"][1]
    assert all(0 <= ours["difference"][f"{metric}_p_value"] <= 1 for metric in ("adr_res", "mrr"))
