"""The reproduction as Markdown and JSON."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from mars_corpus.release.schema import SIZES
from mars_corpus.support.files import write_json, write_text
from mars_model.evaluation.metrics import MACRO, METRICS, Score
from mars_model.reproduce.figures import draw_agents, draw_translation
from mars_model.reproduce.results import AFTER_PRETRAINING, METHODS, Results, paper_figures

SETTINGS = {"single": "single-language", "two": "two-language", "five": "all languages", "translation": "translation"}
NAMES = {"adr_res": "ADR-RES", "adr": "ADR", "res": "RES"}


def write_report(results: Results, folder: Path) -> Path:
    draw_agents(results, folder / "figure5.png")
    if results.translation:
        draw_translation(results, folder / "figure4.png")
    write_json(folder / "results.json", _json(results))
    write_text(folder / "report.md", "\n\n".join(_sections(results)) + "\n")
    return folder / "report.md"


def _sections(results: Results) -> Iterable[str]:
    yield "# The paper's experiments"
    yield (
        f"Test accuracy in percent on {f'subset {results.subset} of ' if results.subset else ''}"
        f"release `{results.release.fingerprint}`, averaged over the seeds "
        f"{results.seeds}. Source: {results.source}. Targets: {', '.join(results.targets)}.\n"
        "Figures in *(italics)* are the paper's. They were measured on **other data**, its 2015 logs."
    )
    yield "## Differences between methods"
    yield "Paired 95% intervals over test documents. They do not cover the variation between seeds."
    rows = (
        [SETTINGS[two[0]], two[2].method, NAMES[two[1]], *_verdict(*two[1:]), *_verdict(*ten[1:])]
        for two, ten in zip(*map(results.differences, SIZES), strict=True)
    )
    yield _table(["Setting", "Difference", "Measure", "2 candidates", "Verdict", "10 candidates", "Verdict"], rows)

    header = [f"{NAMES[metric]}, {size}" for size, metric in product(SIZES, METRICS)]
    yield "## Table 3: macro averages"
    rows = ([SETTINGS[one], method, *_cells(results, one, method, MACRO)] for one in METHODS for method in METHODS[one])
    yield _table(["Setting", "Method", *header], rows)
    for setting, title in (
        ("single", "Table 6: single-language adaptation"),
        ("two", "Table 7: two-language adaptation, each target averaged with the source"),
        ("five", "Table 8: one model for all languages"),
    ):
        yield f"## {title}"
        pairs = product(results.languages(setting)[:-1], METHODS[setting])
        yield _table(
            ["Language", "Method", *header],
            ([one, method, *_cells(results, setting, method, one)] for one, method in pairs),
        )

    if translation := results.translation:
        yield "## Figure 4: pre-training on a translation"
        yield (
            f"ADR-RES on {translation['target']} with 10 candidates, by what the model was pre-trained on. "
            f"`{translation['model']}` translated {translation['samples']:,} training samples. "
            "`all` is the whole source language, and `subset` those samples untranslated."
        )
        yield "![ADR-RES by pre-training data](figure4.png)"
        rows = (
            [method, *(results.after(one, method, 10).describe() for one in results.origins())]
            for method in AFTER_PRETRAINING
        )
        yield _table(["Method", *results.origins()], rows)
    yield "## Figure 5: accuracy by the number of agents"
    yield "The all-language models, on the test samples of all their languages. The responder counts as an agent."
    yield "![ADR-RES by agents in the context](figure5.png)"


def _verdict(metric: str, difference: Score) -> tuple[str, str]:
    low, high = difference.interval(metric) or (0, 0)
    return difference.describe(metric, "+"), "above" if low > 0 else "below" if high < 0 else "within noise"


def _paper(results: Results, setting: str, method: str, language: str) -> dict[str, str]:
    comparable = results.source == "en" and (language != MACRO or set(results.targets) == {"it", "hr", "de", "pt"})
    return paper_figures().get((setting, language, method), {}) if comparable else {}


def _cells(results: Results, setting: str, method: str, language: str) -> Iterable[str]:
    for size, metric in product(SIZES, METRICS):
        paper = _paper(results, setting, method, language).get(f"{metric}_{size}")
        yield f"{results.score(setting, method, language, size).value(metric):.1f}" + (f" *({paper})*" if paper else "")


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def _json(results: Results) -> dict[str, Any]:
    scores = []
    for setting, methods in METHODS.items():
        for language, method, size in product(results.languages(setting), methods, SIZES):
            paper = _paper(results, setting, method, language)
            other_data = {metric: float(value) for metric in METRICS if (value := paper.get(f"{metric}_{size}"))}
            ours = results.score(setting, method, language, size).to_json()
            scores.append({"setting": setting, **ours, "paper_on_other_data": other_data})
    grid = results.grid
    after = product(results.origins(), AFTER_PRETRAINING, SIZES)
    return {
        "fingerprint": results.release.fingerprint,
        "subset": results.subset,
        "settings": asdict(grid.settings)
        | {"seed": results.seeds, "learning_rates": grid.learning_rates, "weight_decay": grid.weight_decays},
        "runs": results.runs,
        "scores": scores,
        "differences": [
            {"setting": setting, **difference.to_json()}
            for size in SIZES
            for setting, _, difference in results.differences(size)
        ],
        "translation": results.translation
        and results.translation | {"scores": [results.after(*key).to_json() for key in after]},
        "by_agents": [
            {"method": method, "candidates": size, "agents": at, "samples": int(samples), "adr_res": round(rate, 2)}
            for method, size in product(METHODS["five"][1:], SIZES)
            for at, (rate, samples) in enumerate(np.transpose(results.agents(method, size)).tolist(), 2)
            if samples
        ],
    }
