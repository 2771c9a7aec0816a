"""The calibration plot."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from mars_corpus.support.files import written_aside

TITLES = {"addressee": "The addressee, where none is named", "link": "The message replied to"}
SIGNATURE = "mars-model score-threads"
FEWEST_MESSAGES = 10  # of a point


def draw_calibration(calibration: Mapping[str, Sequence[Mapping[str, Any]]], path: Path) -> None:
    figure = Figure((8, 3.8), layout="constrained")
    for axes, (kind, bins) in zip(figure.subplots(1, len(calibration)), calibration.items(), strict=True):
        points = [one for one in bins if one["messages"] >= FEWEST_MESSAGES]
        axes.plot([0, 100], [0, 100], color="#bbb", linestyle=":")
        axes.plot([one["probability"] for one in points], [one["accuracy"] for one in points], "o-", color="#3b6ea5")
        for one in points:
            place = one["probability"], one["accuracy"]
            axes.annotate(f"{one['messages']:,}", place, (5, -10), textcoords="offset points", fontsize=7)
        axes.set(title=TITLES[kind], xlabel="Probability given (%), with messages", ylabel="Right (%)", aspect=1)
        axes.spines[["top", "right"]].set_visible(False)
    with written_aside(path) as aside:
        figure.savefig(aside, format="png", dpi=110, metadata={"Software": SIGNATURE})
