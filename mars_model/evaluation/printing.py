"""Scores in the terminal, for either task."""

from collections.abc import Sequence
from typing import Any

from mars_corpus.release.schema import SIZES
from mars_corpus.support.console import print_table
from mars_model.evaluation.generation import REPLIES_HEADER, UNITS, ReplyScore
from mars_model.evaluation.metrics import MACRO, RANKING, RECALLS, TOO_SMALL, Score
from mars_model.evaluation.splits import Split

RANKING_TITLE = f"The true response's rank among {SIZES[-1]} candidates: the macro in percent, where there are scores"
RANKING_HEADER = ["method", *(f"Recall at {rank}" for rank in RECALLS), "MRR"]


def print_scores(split: Split, scores: Sequence[Score], as_json: bool, **more: Any) -> None:
    """`more` goes into each object of the JSON."""
    if as_json or not isinstance(scores[0], ReplyScore):
        split.print(scores, as_json, **more)
        if not as_json and (rows := ranking_rows(scores)):
            print_table(RANKING_TITLE, RANKING_HEADER, rows)
        return
    measured = [one for one in scores if not one.too_small]
    title = f"{split.title}: scores {UNITS}. The macro is over {', '.join(measured[-1].languages)}."
    print_table(title, REPLIES_HEADER, [one.cells() for one in measured])
    if small := [one.cells() for one in scores if one.too_small]:
        print_table(TOO_SMALL, REPLIES_HEADER, small)


def ranking_rows(scores: Sequence[Score]) -> list[list[str]]:
    ranked = (one for one in scores if (one.language, one.candidates) == (MACRO, SIZES[-1]) and "mrr" in one.metrics)
    return [[one.label, *map(one.describe, RANKING)] for one in ranked]
