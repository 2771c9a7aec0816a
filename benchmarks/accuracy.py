"""Train and score the runs behind docs/results.md, and print its tables. Finished work is not done again.

python -m benchmarks.accuracy PAPER_RELEASE HARD_RELEASE REPRODUCE_FOLDER WORK_FOLDER [PART...]
"""

import json
import sys
from pathlib import Path

from mars_corpus.release import Release
from mars_corpus.release.schema import SIZES
from mars_model.baselines import baselines
from mars_model.evaluation import evaluate, score_file
from mars_model.evaluation.metrics import macro, mean
from mars_model.training import train

FIVE = ["en", "it", "hr", "de", "pt"]
PAPER, HARD = (Release(folder) for folder in sys.argv[1:3])
GRID, WORK = map(Path, sys.argv[3:5])
SHORT = {"model": "dynamic", "max_epochs": 6, "patience": 3}


def scored(name, release, languages=(), split="test", run=None, **recipe):
    """{(language, |R|): Score} of a run, trained now if need be."""
    predictions = WORK / f"{name}-{split}.jsonl"
    if not predictions.exists():
        evaluate(
            run or train(release.folder, WORK / name, **recipe), release, languages, split, predictions=predictions
        )
    return {(one.language, one.candidates): one for one in score_file(predictions, release, languages, split)}


def baseline(release, method):
    return {(one.language, one.candidates): one for one in baselines(release) if one.method == method}


def over(scores, languages, size):
    return macro([scores[language, size] for language in languages])


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def full_row(name, scores, languages=FIVE):
    means = (over(scores, languages, size) for size in SIZES)
    row(name, *(f"{one.describe()} | {one.value('adr'):.1f} / {one.value('res'):.1f}" for one in means))


def difference(name, first, second, languages=FIVE):
    row(name, *((over(first, languages, size) - over(second, languages, size)).describe(sign="+") for size in SIZES))


def default():
    seeds = [scored(f"ranker-{seed}", PAPER, seed=seed) for seed in range(3)]
    ranker, tfidf = {key: mean([scores[key] for scores in seeds]) for key in seeds[0]}, baseline(PAPER, "tfidf")
    for name, scores in (
        ("chance", baseline(PAPER, "chance")),
        ("tfidf", tfidf),
        ("ranker", ranker),
        *enumerate(seeds),
    ):
        full_row(name, scores)
    for language in (*PAPER.languages, "macro"):
        cells = (scores[language, size].describe() for size in SIZES for scores in (tfidf, ranker))
        row(language, f"{ranker[language, 2].samples:,}", *cells)


def paper():
    scores = json.loads((GRID / "results.json").read_text())["scores"]
    for method in ("enonly", "joint", "wgan"):
        cells = (one for one in scores if (one["setting"], one["method"], one["language"]) == ("five", method, "macro"))
        form = "{adr_res:.1f} [{adr_res_interval[0]:.1f}, {adr_res_interval[1]:.1f}] | {adr:.1f} / {res:.1f}"
        row(method, *map(form.format_map, cells))


def hard():
    ranker, others = scored("hard-ranker", HARD), {name: baseline(HARD, name) for name in ("chance", "tfidf")}
    others["enonly"] = scored("hard-enonly", HARD, FIVE, method="enonly", **SHORT)
    for method in ("joint", "wgan"):
        start = {"init": WORK / "hard-enonly", "target": FIVE[1:]}
        others[method] = scored(f"hard-{method}", HARD, FIVE, method=method, **start, **SHORT)
    for name, scores in (*others.items(), ("ranker", ranker)):
        full_row(name, scores)
    for name, scores in others.items():
        difference(f"ranker - {name}", ranker, scores)


def english():
    ranker, tfidf = scored("english", PAPER, method="enonly"), baseline(PAPER, "tfidf")
    others = [language for language in PAPER.languages if language != "en"]
    full_row("tfidf", tfidf, others)
    full_row("ranker on English alone", ranker, others)
    difference("difference", ranker, tfidf, others)


def parts():
    """On validation, since these choose the design."""
    whole = scored("whole", PAPER, FIVE, "validation", max_epochs=3)
    full_row("whole", whole)
    for part in ("addresses", "overlap", "ngrams", "encoder", "joint"):
        without = scored(f"without-{part}", PAPER, FIVE, "validation", max_epochs=3, architecture={part: False})
        difference(f"without {part}", without, whole)


def dynamic_choices():
    """On English validation, after one epoch of enonly."""
    recipe = {"model": "dynamic", "method": "enonly", "max_epochs": 1}
    usual = scored("epoch", PAPER, ["en"], "validation", **recipe)
    full_row("default", usual, ["en"])
    minilm = {"embeddings": ["sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"]}
    for name, change in (("minilm", minilm), ("shuffled", {"neighbours": 1})):
        difference(name, scored(f"epoch-{name}", PAPER, ["en"], "validation", **recipe, **change), usual, ["en"])


if __name__ == "__main__":
    WORK.mkdir(exist_ok=True)
    for part in (default, paper, hard, english, parts, dynamic_choices):
        if part.__name__ in sys.argv[5:] or not sys.argv[5:]:
            print(f"\n{part.__name__}")
            part()
