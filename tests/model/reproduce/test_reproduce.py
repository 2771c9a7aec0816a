import json
import shutil
from pathlib import Path

import datasets
import pytest

from mars_corpus.audit.auditor import audit
from mars_corpus.errors import MarsError
from mars_corpus.release import Release
from mars_model.reproduce import translation
from mars_model.training import trainer
from tests.support.commands import refuses, succeeds
from tests.support.logs import rows, tree
from tests.support.models import CPU, write_translator


def test_the_grid_runs_reports_and_is_not_run_twice(release, vector_file, translator, monkeypatch):
    line = (
        "mars-model",
        "reproduce",
        "--dataset",
        release.folder,
        "--embeddings",
        vector_file,
        "--max-steps",
        1,
        "--batch-size",
        4,
    )
    line += "--target", "de", "--seeds", "0,1", "--learning-rates", "0.001,0.01", "--translator", translator
    succeeds(*line, "--translate-samples", 20)
    results, report = json.loads(Path("results/results.json").read_text()), Path("results/report.md").read_text()
    assert len(list(Path("results/runs/enonly").iterdir())) == 4
    assert {row["method"] for row in results["differences"]} >= {
        "finetune - trgonly",
        "wgan - joint",
        "wgan-translated - wgan-de",
    }
    assert "*(52.90)*" in report
    assert "other data" in report
    assert all(Path(f"results/figure{number}.png").read_bytes().startswith(b"\x89PNG") for number in (4, 5))

    common = "--dataset", release.folder, "--languages", "de", "--json"
    by_seed = [
        json.loads(succeeds("mars-model", "evaluate", f"results/runs/wgan-de/{run}", *common))[0]
        for run in results["runs"]["wgan-de"]
    ]
    cell = next(
        row for row in results["scores"] if (row["setting"], row["method"], row["language"]) == ("single", "wgan", "de")
    )
    assert cell["adr_res"] == pytest.approx(sum(score["adr_res"] for score in by_seed) / 2, abs=0.02)

    before = tree("results")
    monkeypatch.setattr(trainer.Trainer, "step", None)
    monkeypatch.setattr(translation.Translator, "_translate", None)
    succeeds(*line, "--translate-samples", 20)
    assert tree("results") == before


def test_a_translation_resumes_and_is_a_release_to_pretrain_on(release, translator, vector_file, monkeypatch):
    monkeypatch.setenv("MARS_CACHE", "cache")
    asked = []

    def reverse(_, texts):
        if len(asked) == translation.BATCH and not Path("stopped").exists():
            Path("stopped").touch()
            raise KeyboardInterrupt
        asked.extend(texts)
        return [("same" if "grub" in text else text[::-1]).encode() for text in texts]

    monkeypatch.setattr(translation.Translator, "_translate", reverse)
    line = (
        "mars-model",
        "translate",
        "--dataset",
        release.folder,
        "--target",
        "de",
        "--model",
        translator,
        "--out",
        "made",
    )
    with pytest.raises(AssertionError, match="Interrupted"):
        succeeds(*line)
    succeeds(*line)
    assert len(asked) == len(set(asked))

    made = Release("made")
    assert not audit(made).faults
    for before, after in zip(rows(release), rows(made, "de"), strict=False):
        true = before["responses_2"][before["label_2"]]
        assert after["responses_2"][after["label_2"]] == ("same" if "grub" in true else true[::-1])
    assert datasets.load_dataset("made", "de", split="train").num_rows == release.rows("en", "train")
    assert "Table 2" in succeeds("mars-corpus", "stats", "made")
    succeeds("mars-model", "train", "--dataset", "made", "--embeddings", vector_file, "--max-steps", 1, "--out", "run")


def test_refusals_come_before_any_training(release, translator):
    shutil.copytree(release.folder, "m-ars")
    assert "no train samples in hr" in refuses("mars-model", "reproduce")
    assert "opus-mt-en-de" in refuses("mars-model", "reproduce", "--target", "de")
    translate = "mars-model", "translate", "--model", translator, "--out", "m-ars", "--target"
    assert "does not translate en to it" in refuses(*translate, "it")
    assert "no translation" in refuses(*translate, "de")
    assert [path.name for path in Path().iterdir()] == ["m-ars"]


def test_a_model_of_several_targets_is_told_which():
    folder = write_translator("several", targets=["pob_BR", "por", "spa"])
    assert translation.Translator(folder, "en", "pt", CPU).prefix == ">>por<< "
    with pytest.raises(MarsError, match="does not translate en to hr"):
        translation.Translator(folder, "en", "hr", CPU)
