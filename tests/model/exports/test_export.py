import gzip
import json
import runpy
import sys
from pathlib import Path

import yaml

from mars_model.llm.endpoint import DEFAULT_OPTIONS
from tests.support.commands import refuses, succeeds


def rows_of(release, split):
    return [row for table in release.tables("de", split) for row in table.to_pylist()]


def test_mpc_bert_gets_people_as_numbers_and_links_to_their_last_messages(release):
    succeeds("mars-model", "export", "mpc-bert", "--dataset", release.folder, "--languages", "de", "--out", "out")
    records = list(map(json.loads, Path("out/de/dev.json").read_text().splitlines()))
    for row, record in zip(rows_of(release, "validation"), records, strict=True):
        names = dict(zip(record["ctx_spk"], (turn["speaker"] for turn in row["context"]), strict=True))
        assert len(set(names.values())) == len(names)
        assert (record["answer"], record["ctx_spk"][0]) == (row["responses_2"][row["label_2"]], 1)
        assert names.get(record["ans_adr"], row["addressee"]) == row["addressee"]
        for later, earlier in [*record["relation_at"], [len(record["context"]), record["ans_idx"]]]:
            addressee = [*record["ctx_adr"], record["ans_adr"]][later]
            assert earlier == max((at for at in range(later) if record["ctx_spk"][at] == addressee), default=-1)
    assert "not empty" in refuses("mars-model", "export", "2016", "--dataset", release.folder, "--out", "out")


def test_the_2016_layout_gives_back_every_sample_and_its_context(release):
    succeeds("mars-model", "export", "2016", "--dataset", release.folder, "--out", "out")
    *documents, rest = gzip.decompress(Path("out/de/train-data.cand-10.gz").read_bytes()).decode().split("\n\n")
    found = []
    for document in documents:
        said = []
        for _, speaker, addressee, *texts, label in (line.split("\t") for line in document.split("\n")):
            assert len(texts) == 10
            if label != "-":
                found.append((said[-15:], speaker, addressee, texts, int(label)))
            said.append(texts[0 if label == "-" else int(label)])
    keys = "speaker", "addressee", "responses_10", "label_10"
    expected = [([turn["text"] for turn in row["context"]], *map(row.get, keys)) for row in rows_of(release, "train")]
    assert (found, rest) == (expected, "")


def test_the_harness_gets_the_prompts_of_llm_and_scores_its_targets_as_right(release):
    given = "--dataset", release.folder, "--subset", 5, "--candidates", 10, "--shots", 2
    assert "--tasks mars_r10_subset5 " in succeeds("mars-model", "export", "lm-eval", *given, "--out", "tasks")
    group = yaml.safe_load(Path("tasks/mars_r10_subset5.yaml").read_text())
    task = yaml.load(Path(f"tasks/{group['task'][0]}.yaml").read_text(), yaml.BaseLoader)
    documents = list(map(json.loads, Path(task["dataset_kwargs"]["data_files"]["test"]).read_text().splitlines()))
    dry_run = succeeds("mars-model", "llm", *given, "--base-url", "http://127.0.0.1:9", "--model", "x", "--dry-run")
    examples = map(json.loads, Path(task["dataset_kwargs"]["data_files"]["examples"]).read_text().splitlines())
    shots = "".join(f"--- user\n{one['prompt']}\n--- assistant\n{one['target']}\n" for one in examples)
    assert dry_run.startswith(f"{shots}--- user\n{documents[0]['prompt']}")

    assert task["generation_kwargs"]["max_gen_toks"] == str(DEFAULT_OPTIONS["max_tokens"])
    process_results = runpy.run_path("tasks/replies.py")["process_results"]
    for document in documents:
        reachable = json.loads(document["target"])["addressee"] is not None
        assert process_results(document, [document["target"]]) == {"adr_res": reachable, "adr": reachable, "res": 1}
        assert not any(process_results(document, ["no idea"]).values())


def test_the_multiple_choice_example_runs_and_is_scored(release, encoder, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["example", str(release.folder), "de", encoder, "2", "mine.jsonl"])
    runpy.run_path(Path(__file__).parents[3] / "docs" / "multiple_choice.py")
    scored = succeeds("mars-model", "score", "mine.jsonl", "--dataset", release.folder, "--languages", "de", "--json")
    assert json.loads(scored)[0]["samples"] == release.rows("de", "test")
    assert "unchecked" not in scored


def test_no_exported_question_holds_both_lists_of_responses(release):
    given = "--dataset", release.folder, "--languages", "de", "--candidates", 2
    succeeds("mars-model", "export", "lm-eval", *given, "--out", "tasks")
    succeeds("mars-model", "export", "2016", *given, "--out", "data")
    succeeds("mars-model", "export", "mpc-bert", *given, "--out", "bert")
    documents = map(json.loads, Path("tasks/mars_r2_de-test.jsonl").read_text().splitlines())
    lines = gzip.decompress(Path("data/de/test-data.cand-2.gz").read_bytes()).decode().splitlines()
    lines = [line for line in lines if line and not line.endswith("-")]
    records = map(json.loads, Path("bert/de/test.json").read_text().splitlines())
    for row, document, line, record in zip(rows_of(release, "test"), documents, lines, records, strict=True):
        others = set(row["responses_10"]) - set(row["responses_2"]) - {turn["text"] for turn in row["context"]}
        assert not any(text in str(document) or text in line.split("\t") for text in others)
        assert record.keys().isdisjoint({"responses_2", "label_2"})
