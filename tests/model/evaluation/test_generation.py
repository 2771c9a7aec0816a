import json
import random
from pathlib import Path

import pytest
import sacrebleu
from bs4 import BeautifulSoup

import mars_model
from mars_model.embeddings.static import StaticVectors
from mars_model.evaluation.generation import measured, pseudo_values
from tests.support.commands import refuses, succeeds
from tests.support.logs import SPLIT_AT, built, sentences, write, write_archive, write_day


@pytest.fixture
def truths(release, monkeypatch):
    monkeypatch.setenv("MARS_DATASET", str(release.folder))
    rows = (row for table in release.tables("de", "test") for row in table.to_pylist())
    return {row["id"]: row["responses_2"][row["label_2"]] for row in rows}


@pytest.fixture(scope="module")
def vectors():
    return StaticVectors()


def write_replies(name, texts):
    return write(name, [json.dumps({"id": sample, "text": text}) for sample, text in texts.items()])


def replies_in(name):
    return {line["id"]: line["text"] for line in map(json.loads, Path(name).read_text().splitlines())}


def macro(*arguments):
    return json.loads(succeeds("mars-model", *arguments, "--languages", "de", "--json"))[-1]


def test_the_scores_are_those_of_sacrebleu_for_the_whole_corpus(truths):
    texts = {sample: " ".join(text.split()[at % 5 :]) for at, (sample, text) in enumerate(truths.items())}
    found = macro("score", write_replies("mine.jsonl", dict(reversed(texts.items()))), "--task", "generate")
    corpus = [*texts.values()], [[*truths.values()]]
    assert found["chrf"] == round(sacrebleu.corpus_chrf(*corpus).score, 2)
    assert found["bleu"] == round(sacrebleu.corpus_bleu(*corpus).score, 2)
    assert found["bleu_interval"][0] < found["bleu"] < found["bleu_interval"][1]

    for texts, expected in ((truths, 100), (dict.fromkeys(truths, ""), 0)):
        found = macro("score", write_replies("mine.jsonl", texts))
        assert [found[key] for key in ("chrf", "bleu", "similarity", "length")] == [expected] * 4


@pytest.mark.parametrize("metric", [sacrebleu.CHRF(), sacrebleu.BLEU()])
def test_the_standard_error_is_that_of_a_bootstrap(metric):
    rng = random.Random(0)
    truths = rng.choices(sentences("en"), k=150)
    texts = [truth if rng.random() < 0.3 else rng.choice(sentences("en")) for truth in truths]
    drawn = metric.corpus_score(texts, [truths], n_bootstrap=1000)
    assert 1.96 * pseudo_values(metric, texts, truths).std() / 150**0.5 == pytest.approx(drawn._ci, rel=0.15)


@pytest.mark.parametrize(
    ("language", "text", "truth"),
    [("ja", "明日は雨が降るでしょう", "明日は雨が降ります"), ("zh-cn", "明天可能会下雨吧", "明天可能会下雪")],
)
def test_bleu_finds_the_overlap_of_texts_without_spaces(vectors, language, text, truth):
    by_characters, by_words = (measured([text], [truth], one, vectors)[0, 1] for one in (language, "en"))
    assert by_characters > 40 > by_words == 0


def test_similarity_sees_meaning_where_no_word_is_shared(vectors):
    near, far = measured(["Der Drucker ist kaputt", "Wir essen Kuchen"], ["my printer broke"] * 2, "de", vectors)[:, 2]
    assert near > 2 * far


def test_a_function_is_told_the_addressee_and_repeat_is_their_last_message(release, truths):
    def echo(question):
        assert question.keys() == {"language", "context", "speaker", "addressee"}
        theirs = [turn for turn in question["context"] if turn["speaker"] == question["addressee"]]
        return (theirs or question["context"])[-1]["text"]

    ours = mars_model.score(echo, task="generate", languages=["de"], predictions="echo.jsonl")[-1]
    assert macro("baseline", "--method", "repeat", "--predictions", "repeat.jsonl") == ours | {"method": "repeat"}
    assert replies_in("echo.jsonl") == replies_in("repeat.jsonl")


def test_nearest_finds_a_chat_that_train_has_too_and_serves_a_language_that_it_lacks():
    write_archive("logs", days=5, languages=["de"])
    write_day("logs", 7, "de", seed=2, extra=["[23:00] <ann> gute Nacht"])  # a whole copy would be dropped
    write_day("logs", 7, "it")
    release = built(out="m-ars", split_at=SPLIT_AT)
    succeeds("mars-model", "baseline", "--method", "nearest", "--predictions", "nearest.jsonl")
    assert macro("score", "nearest.jsonl")["chrf"] == 100
    trained = {row["responses_2"][row["label_2"]] for row in next(release.tables("de", "train")).to_pylist()}
    assert trained >= {text for name, text in replies_in("nearest.jsonl").items() if "-it:" in name} != set()
    assert "from train" in refuses("mars-model", "baseline", "--task", "generate", "--split", "train")


def test_report_compares_replies_and_keeps_them_text(truths):
    write_replies("mine.jsonl", {sample: f"{text} <script>\x1b[2J" for sample, text in truths.items()})
    found = macro("report", "repeat", "nearest", "mine.jsonl")
    assert found["difference"]["chrf"] == pytest.approx(found["chrf"] - macro("report", "repeat")["chrf"], abs=0.02)
    assert all(found["difference"][f"{metric}_p_value"] < 0.05 for metric in ("chrf", "bleu", "similarity"))

    files = "--html", "a.html", "--markdown", "a.md", "--latex", "a.tex"
    terminal = succeeds("mars-model", "report", "repeat", "mine.jsonl", "--languages", "de", *files)
    assert all(
        f"{found['chrf']:.2f}" in text for text in (terminal, *(Path(one).read_text("utf-8") for one in files[1::2]))
    )
    page = BeautifulSoup(Path("a.html").read_text("utf-8"), "html.parser")
    assert ("<script>" in page.text, "\x1b" in terminal, page.select("td script")) == (True, False, [])


def test_bad_files_and_mixed_tasks_get_one_line(truths):
    first, *others = truths
    write_replies("short.jsonl", dict.fromkeys(others, "")), write_replies("null.jsonl", dict.fromkeys(truths))
    write("mine.py", "def write(question): return 7")
    for arguments, cause in [
        (["score", "short.jsonl"], f"1 missing ids ({first})"),
        (["score", "null.jsonl"], "line 1: text"),
        (["score", "mine.py:write", "--task", "generate"], "returned 7"),
        (["report", "partner", "short.jsonl"], "partner is for selection, and short for generation"),
        (["baseline", "--method", "partner", "--predictions", "short.jsonl"], "other than predictions"),
        (["baseline", "--method", "partner", "--task", "generate"], "Choose from: nearest, repeat"),
    ]:
        assert cause in refuses("mars-model", *arguments, "--languages", "de")
    assert list(replies_in("short.jsonl")) == others
