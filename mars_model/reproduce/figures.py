"""The paper's Figures 4 and 5."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from mars_corpus.release.schema import SIZES
from mars_corpus.support.files import written_aside
from mars_model.reproduce.results import AFTER_PRETRAINING, ALL, METHODS, MOST_AGENTS, Results


def draw_translation(results: Results, path: Path) -> None:
    translation, origins = results.translation or {}, results.origins()
    target, count = translation["target"], translation["samples"]
    looks = {
        ALL: (f"all of {results.source}", "#3b6ea5"),
        "subset": (f"{count:,} samples of {results.source}", "#a9c4e2"),
        "translated": (f"{count:,} samples translated to {target}", "#4c9a5f"),
    }
    figure = Figure((7.5, 4.2), layout="constrained")
    axes, width = figure.subplots(), 0.8 / len(origins)
    for at, origin in enumerate(origins):
        scores = [results.after(origin, method, 10) for method in AFTER_PRETRAINING]
        values = np.array([score.value() for score in scores])
        bounds = np.array([score.interval() or [score.value()] * 2 for score in scores])
        places = np.arange(len(scores)) + (at - (len(origins) - 1) / 2) * width
        label, colour = looks[origin]
        axes.bar(places, values, width, yerr=abs(bounds.T - values), label=label, color=colour, ecolor="#555")
    axes.axhline(
        results.score("single", "trgonly", target, 10).value(), color="#c0392b", linestyle=":", label="none (trgonly)"
    )
    axes.set_xticks(range(len(AFTER_PRETRAINING)), ["pre-training only", *AFTER_PRETRAINING[1:]])
    axes.set(title=f"Tested on {target} with 10 candidates", ylabel="ADR-RES (%), with 95% interval")
    figure.legend(title="Pre-trained on", loc="outside lower center", ncols=2, frameon=False)
    _save(figure, path)


def draw_agents(results: Results, path: Path) -> None:
    figure = Figure((9, 4), layout="constrained")
    labels = [*map(str, range(2, MOST_AGENTS)), f"{MOST_AGENTS}+"]
    for axes, size in zip(figure.subplots(1, len(SIZES)), SIZES, strict=True):
        bars = axes.twinx()
        bars.bar(labels, results.agents("tfidf", size)[1], color="#e3e3e3")
        bars.set_ylabel("Test samples (bars)")
        for method, marker in zip(METHODS["five"][1:], "os^x", strict=True):
            axes.plot(labels, results.agents(method, size)[0], marker=marker, label=method)
        axes.set(title=f"{size} candidates", xlabel="Agents in the context", ylabel="ADR-RES (%)", ylim=0, zorder=1)
        axes.patch.set_visible(False)
    figure.legend(handles=axes.lines, loc="outside lower center", ncols=4, frameon=False)
    _save(figure, path)


def _save(figure: Figure, path: Path) -> None:
    with written_aside(path) as aside:
        figure.savefig(aside, format="png", dpi=120)
