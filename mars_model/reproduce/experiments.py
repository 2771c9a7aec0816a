"""`reproduce`: which cells the paper's experiments need, and their scores on the test split."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mars_corpus.errors import MarsError
from mars_corpus.release import Release
from mars_corpus.release.schema import SIZES
from mars_corpus.support.files import is_vacant, locked, write_json
from mars_model.baselines import Questions, chance, tfidf
from mars_model.data.samples import subset_rows
from mars_model.evaluation.metrics import Choices, hits, score_of
from mars_model.evaluation.splits import ScoredSplit
from mars_model.models import Dynamic
from mars_model.models.devices import choose_device
from mars_model.models.settings import Settings
from mars_model.reproduce.grid import Cell, Grid, family
from mars_model.reproduce.report import write_report
from mars_model.reproduce.results import ALL, Results
from mars_model.reproduce.translation import DEFAULT_MODEL, Translator, translate_release
from mars_model.training.methods import Stage, plan_stages
from mars_model.training.selection import PreparedRelease

MARKER = "reproduce.json"


def reproduce(
    dataset: str | Path,
    out: str | Path = "results",
    *,
    source: str = "en",
    targets: Sequence[str] = ("it", "hr", "de", "pt"),
    seeds: Sequence[int] = (0,),
    learning_rates: Sequence[float] = (),
    weight_decays: Sequence[float] = (),
    embeddings: Sequence[str] = (),
    translate_to: str | None = "de",
    translator: str = DEFAULT_MODEL,
    translate_samples: int | None = None,
    subset: int | None = None,
    device: str = "auto",
    **settings: Any,
) -> Path:
    """Train what is not yet finished in `out`, and write the report there. Returns the report's path."""
    release, out, chosen = Release.open(dataset), Path(out), choose_device(device)
    plan_stages(release, "wgan", [source], targets)
    for split in ("validation", "test"):
        release.require([source, *targets], split)
    if translate_to and translate_to not in targets:
        raise MarsError(
            f"The translation's language, {translate_to}, is no target. See --translate-to and --no-translation."
        )
    if not is_vacant(out) and not (out / MARKER).exists():
        raise MarsError(f"{out} holds other files. Choose a new or empty folder for --out.")
    translate = Translator(translator, source, translate_to, chosen) if translate_to else None
    data = PreparedRelease(release, Dynamic.open_embeddings(embeddings, chosen))
    base = Settings(**settings)
    grid = Grid(out, base, learning_rates, weight_decays or [base.weight_decay], chosen)

    with locked(out):
        out.mkdir(parents=True, exist_ok=True)
        write_json(out / MARKER, {"format": "m-ars reproduction", "format_version": 1})
        results = Results(release, source, list(targets), list(seeds), grid, subset)
        _measure(results, _adaptation_cells(data, source, targets), data)
        if translate and translate_to:
            origins: dict[str, Any] = {"translated": (translate_to, translate)}
            if translate_samples:  # the same samples untranslated, to compare with
                origins["subset"] = source, _unchanged
            for name, (language, function) in origins.items():
                made = translate_release(release, source, language, out / name, function, translate_samples)
                prepared = PreparedRelease(made, data.embeddings)
                start = Cell(f"pretrain-{name}", "enonly", Stage("pretrain", (language,)), prepared)
                cells = start, *family(start, data, source, [translate_to], name)
                _measure(results, [(cell, [translate_to]) for cell in cells], data)
            count = made.rows(language, "train")
            results.translation = {"target": translate_to, "model": translate.name, "samples": count}
        return write_report(results, out)


def _unchanged(texts: Sequence[str]) -> dict[str, str]:
    return {text: text for text in texts}


def _adaptation_cells(data: PreparedRelease, source: str, targets: Sequence[str]) -> list[tuple[Cell, list[str]]]:
    """Each cell, with the languages that it is tested on."""
    start = Cell("enonly", "enonly", Stage("pretrain", (source,)), data)
    tested = [(start, [source, *targets])]
    tested += [(cell, [source, *targets]) for cell in family(start, data, source, targets, ALL) if cell.stage.epoch_of]
    for target in targets:
        tested.append((Cell(f"trgonly-{target}", "trgonly", Stage("train", (target,)), data), [target]))
        tested += [(cell, [source, target]) for cell in family(start, data, source, [target], target)]
    return tested


def _measure(results: Results, tested: Sequence[tuple[Cell, list[str]]], data: PreparedRelease) -> None:
    whole = ScoredSplit.load(data.release, [results.source, *results.targets]).samples
    rows = {language: subset_rows(samples.ids, results.subset) for language, samples in whole.items()}
    subsets = {language: samples.take(rows[language]) for language, samples in whole.items()}

    def record(name: str, language: str, by_seed: Sequence[dict[int, Choices]]) -> None:
        for size in SIZES:
            rates = np.mean([hits(whole[language], choices[size], size) for choices in by_seed], 0)[rows[language]]
            results.scores[name, language, size] = score_of(name, subsets[language], size, rates)

    for language in whole.keys() - results.agent_counts.keys():
        results.agent_counts[language] = subsets[language].inputs.slots
        results.scores |= {("chance", language, one.candidates): one for one in chance(subsets[language])}
        record("tfidf", language, [tfidf(Questions(data.release, whole[language]))])
    for cell, languages in tested:
        for language in languages:
            record(cell.name, language, [results.grid.choices(cell, seed, data, language) for seed in results.seeds])
        results.runs[cell.name] = [results.grid.run(cell, seed).name for seed in results.seeds]
