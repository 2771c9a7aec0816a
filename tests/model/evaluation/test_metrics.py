import hashlib
import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from mars_model.baselines import Questions, tfidf
from mars_model.evaluation import metrics
from mars_model.training import train
from tests.support.commands import refuses, succeeds
from tests.support.logs import SPLIT_AT, built, write, write_archive, write_day


def split_rows(release, split, language="en"):
    return [row for table in release.tables(language, split) for row in table.to_pylist()]


def by_key(output):
    return {(row["method"], row["language"], row["candidates"]): row for row in json.loads(output)}


def test_tfidf_equals_the_plain_way(release, samples):
    def context(row):
        return " ".join(turn["text"] for turn in row["context"])

    fitted = TfidfVectorizer().fit(
        f"{context(row)} {row['responses_2'][row['label_2']]}" for row in split_rows(release, "train")
    )
    for size, choices in tfidf(Questions(release, samples)).items():
        for row, chosen in zip(split_rows(release, "test"), choices.response, strict=True):
            cosines = (fitted.transform(row[f"responses_{size}"]) @ fitted.transform([context(row)]).T).toarray()
            assert cosines[chosen] == pytest.approx(cosines.max(), abs=1e-6)


def test_baseline_reports_each_language_and_their_macro(release, monkeypatch):
    monkeypatch.setenv("MARS_DATASET", str(release.folder))
    found, rows = by_key(succeeds("mars-model", "baseline", "--dataset", "hub", "--json")), split_rows(release, "test")
    assert len(found) == 4 * 4 * 2
    chance, latest = found["chance", "en", 10], found["tfidf", "en", 2]
    assert chance["adr_res"] == pytest.approx(10 / np.mean([row["agents_so_far"] for row in rows]), abs=0.01)
    assert latest["adr"] == pytest.approx(
        100 * np.mean([row["addressee_candidates"][:1] == [row["addressee"]] for row in rows]), abs=0.01
    )
    assert latest["adr_interval"][0] <= latest["adr"] <= latest["adr_interval"][1] < latest["adr_ceiling"] < 100
    assert found["tfidf", "macro", 2]["res"] == pytest.approx(
        np.mean([found["tfidf", one, 2]["res"] for one in release.languages]), abs=0.01
    )


def answers_of(release, method, *more):
    succeeds(
        "mars-model", "baseline", "--dataset", release.folder, "--method", method, "--predictions", "out.jsonl", *more
    )
    answers = map(json.loads, Path("out.jsonl").read_text().splitlines())
    return {one["id"]: (one["addressee"], one["response"]) for one in answers if one["candidates"] == 10}


def test_partner_addresses_whoever_the_responder_last_exchanged_an_address_with(release):
    answers = answers_of(release, "partner", "--languages", "en")
    for row in split_rows(release, "test"):
        pairs = [{turn["speaker"], turn["addressee"]} for turn in reversed(row["context"])]
        partners = [name for pair in pairs for name in row["addressee_candidates"] if pair == {name, row["speaker"]}]
        assert answers[row["id"]][0] == [*partners, *row["addressee_candidates"], None][0]


def test_random_is_uniform_over_the_candidates_offered(release):
    answers, rows = answers_of(release, "random", "--split", "train"), split_rows(release, "train")
    assert np.bincount([response for _, response in answers.values()]).min() > len(answers) / 20
    places = [row["addressee_candidates"].index(answers[row["id"]][0]) for row in rows if row["addressee_candidates"]]
    assert set(places) == {0, 1, 2, 3, 4}


def test_a_subset_is_the_lowest_hashes_and_part_of_any_larger_one(release):
    ids = sorted(
        (row["id"] for row in split_rows(release, "test")), key=lambda name: hashlib.sha256(name.encode()).digest()
    )
    small, large = (answers_of(release, "random", "--languages", "en", "--subset", size) for size in (5, 20))
    assert small.keys() == set(ids[:5])
    assert small.items() < large.items()
    score = "mars-model", "score", "out.jsonl", "--dataset", release.folder, "--languages", "en"
    assert "Subset 5 of the test split" in succeeds(*score, "--subset", 5)
    assert "--subset 20, or a smaller one" in refuses(*score)


def test_a_language_with_one_test_document_and_no_train_is_scored_without_an_interval():
    write_day("logs")
    built(out="m-ars", split=(0, 0, 100))
    assert by_key(succeeds("mars-model", "baseline", "--json"))["tfidf", "macro", 2]["res_interval"] is None


def test_intervals_are_over_documents_and_differences_are_paired(samples):
    right_in_one = np.where(samples.documents == 0, samples.label, (samples.label + 1) % 10)
    by_document = metrics.Choices(samples.addressee, right_in_one)
    (score,) = metrics.score("a", samples, {10: by_document})
    assert score.interval("res") == [0, 100]
    assert (score - metrics.score("b", samples, {10: by_document})[0]).interval("res") == [0, 0]


def simulated(random, sizes, language="en"):
    """A system whose accuracy is 60 on average, and differs from one document to the next."""
    documents = np.repeat(np.arange(len(sizes)), sizes)
    right = random.random(len(documents)) < random.beta(12, 8, len(sizes))[documents]
    return metrics.Score("a", language, 2, 100, (metrics.Outcomes(np.outer(right, [100] * 3), documents, language),))


@pytest.mark.parametrize("sizes", [[50] * 30, [300, 20, 20, 10], [40, 30], [1, 2, 5]])
def test_an_interval_holds_the_truth_as_often_as_it_says(sizes):
    random = np.random.default_rng(0)
    intervals = [simulated(random, sizes).interval() for _ in range(300)]
    assert np.mean([low <= 60 <= high for low, high in intervals]) > 0.92


def test_a_macro_with_a_language_of_one_document_has_no_interval():
    random = np.random.default_rng(0)
    assert metrics.macro([simulated(random, [50] * 30), simulated(random, [10], "fr")]).interval() is None


def test_a_missing_release_says_how_to_get_one(release):
    assert "mars-corpus build" in refuses("mars-model", "baseline", "--dataset", "hub")
    assert "no test samples in fr" in refuses(
        "mars-model", "baseline", "--dataset", release.folder, "--languages", "fr"
    )


@pytest.fixture
def perfect(release):
    return [
        json.dumps(
            {"id": row["id"], "candidates": 2, "addressee": row["addressee"].upper(), "response": row["label_2"]}
        )
        for row in split_rows(release, "test", "de")
    ]


def test_perfect_predictions_reach_the_ceiling(release, perfect):
    write("mine.jsonl", "\ufeff" + "\r\n\r\n".join(reversed(perfect)))
    arguments = "mine.jsonl", "--dataset", release.folder, "--languages", "de", "--against", "mine.jsonl", "--json"
    found = by_key(succeeds("mars-model", "score", *arguments))
    assert (
        found["mine", "de", 2]["res"]
        == 100
        > found["mine", "de", 2]["adr_res"]
        == found["mine", "de", 2]["adr_ceiling"]
    )
    assert found["mine - mine", "macro", 2]["adr_res_interval"] == [0, 0]


def test_a_file_without_the_mark_of_its_candidates_is_unchecked_in_every_table(release, perfect):
    where = "--dataset", release.folder, "--languages", "de"
    write("mine.jsonl", perfect)
    succeeds("mars-model", "baseline", *where, "--method", "partner", "--predictions", "ours.jsonl")
    assert "unchecked" not in succeeds("mars-model", "score", "ours.jsonl", *where)
    assert succeeds("mars-model", "score", "mine.jsonl", *where).count("unchecked") == 2
    assert succeeds("mars-model", "score", "ours.jsonl", "--against", "mine.jsonl", *where).count("unchecked") == 2
    assert all(one["unchecked"] for one in json.loads(succeeds("mars-model", "score", "mine.jsonl", *where, "--json")))
    files = "--html", "a.html", "--markdown", "a.md", "--latex", "a.tex"
    assert succeeds("mars-model", "report", "ours.jsonl", "mine.jsonl", *where, *files).count("mine (unchecked)") == 3
    assert all("mine (unchecked)" in Path(name).read_text("utf-8") for name in files[1::2])


def test_a_file_keeps_its_own_context_and_one_of_0_2_0_has_an_unknown_one(release):
    where = "--dataset", release.folder, "--languages", "de"
    succeeds("mars-model", "baseline", *where, "--method", "partner", "--predictions", "new.jsonl")
    lines = list(map(json.loads, Path("new.jsonl").read_text().splitlines()))
    write("old.jsonl", [json.dumps({key: one[key] for key in one if key != "conditions"}) for one in lines])
    old, new = (succeeds("mars-model", "score", name, *where) for name in ("old.jsonl", "new.jsonl"))
    assert old == new.replace("new", "old")
    table = succeeds("mars-model", "report", "partner", "new.jsonl", "old.jsonl", *where, "--context", 3)
    assert all(label in table for label in ("new (context 15)", "old (context unknown)"))


def test_null_is_a_wrong_answer(release, perfect):
    write("mine.jsonl", [json.dumps(json.loads(line) | {"response": None}) for line in perfect])
    found = by_key(
        succeeds("mars-model", "score", "mine.jsonl", "--dataset", release.folder, "--languages", "de", "--json")
    )
    assert found["mine", "de", 2]["res"] == 0 < found["mine", "de", 2]["adr"]


def test_predictions_for_other_candidates_are_refused(logs, release, run):
    succeeds("mars-model", "evaluate", run, "--dataset", release.folder, "--predictions", "ranker.jsonl")
    built(logs, "m-ars", split_at=SPLIT_AT, seed=1)
    assert "answers other candidates" in refuses("mars-model", "score", "ranker.jsonl")


def test_a_run_is_not_scored_on_what_it_or_its_start_has_seen(logs, hard_release, run):
    built(logs, "m-ars", split=(20, 20, 60), seed=1)
    write_archive("other", languages=["ru"])
    further = train(built("other").folder, "further", init=run, max_steps=1)
    for one in (run, further):
        assert "--allow-seen" in refuses("mars-model", "evaluate", one)
    assert "--allow-seen" in refuses("mars-model", "report", run, "--subset", 1)
    succeeds("mars-model", "evaluate", run, "--allow-seen", "--languages", "en")
    succeeds("mars-model", "evaluate", run, "--dataset", hard_release.folder, "--languages", "en")


def test_missing_repeated_and_unknown_ids_are_named(release, perfect):
    write("mine.jsonl", [*perfect[1:], perfect[1], perfect[2].replace("2020", "1999")])
    error = refuses("mars-model", "score", "mine.jsonl", "--dataset", release.folder, "--languages", "de")
    names = [json.loads(line)["id"] for line in perfect]
    for expected in (f"1 missing ids ({names[0]})", f"1 repeated ids ({names[1]})", "1 unknown ids (1999"):
        assert expected in error
    write("mine.jsonl", [perfect[0], '{"id": "x", "candidates": 2, "addressee": null, "response": 2}'])
    assert "line 2" in refuses("mars-model", "score", "mine.jsonl", "--dataset", release.folder)


def test_score_agrees_with_evaluate_and_the_model_has_learnt(release, run):
    common = "--dataset", release.folder, "--json"
    evaluated = succeeds("mars-model", "evaluate", run, *common, "--predictions", "ranker.jsonl")
    assert succeeds("mars-model", "score", "ranker.jsonl", *common) == evaluated
    baseline = by_key(succeeds("mars-model", "baseline", *common))
    assert by_key(evaluated)["ranker", "macro", 2]["adr_res"] > baseline["tfidf", "macro", 2]["adr_res"] + 30
    assert "other than predictions" in refuses(
        "mars-model", "evaluate", run, *common, "--predictions", write("notes", "mine")
    )
