"""What parts and choices of the models contribute, for docs/results.md and docs/paper.md. Finished work is kept.

python -m benchmarks.accuracy RELEASE WORK_FOLDER [english] [parts] [dynamic_choices]
"""

import sys
from pathlib import Path

from mars_corpus.release import Release
from mars_corpus.release.schema import SIZES
from mars_model.baselines import baselines
from mars_model.evaluation import evaluate, score_system
from mars_model.evaluation.metrics import macro
from mars_model.training import train

FIVE = ["en", "it", "hr", "de", "pt"]
PAPER, WORK = Release(sys.argv[1]), Path(sys.argv[2])


def scored(name, release, languages=(), split="test", **recipe):
    """{(language, |R|): Score} of a run, trained now if need be."""
    predictions = WORK / f"{name}-{split}.jsonl"
    if not predictions.exists():
        evaluate(train(release.folder, WORK / name, **recipe), release, languages, split, predictions=predictions)
    return {(one.language, one.candidates): one for one in score_system(predictions, release, languages, split)}


def baseline(release, method):
    return {(one.language, one.candidates): one for one in baselines(release, methods=[method])}


def over(scores, languages, size):
    return macro([scores[language, size] for language in languages])


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def full_row(name, scores, languages=FIVE):
    means = (over(scores, languages, size) for size in SIZES)
    row(name, *(f"{one.describe()} | {one.value('adr'):.1f} / {one.value('res'):.1f}" for one in means))


def difference(name, first, second, languages=FIVE):
    row(name, *((over(first, languages, size) - over(second, languages, size)).describe(sign="+") for size in SIZES))


def english():
    ranker, tfidf = scored("english", PAPER, method="enonly"), baseline(PAPER, "tfidf")
    others = [language for language in PAPER.languages if language != "en"]
    full_row("tfidf", tfidf, others)
    full_row("ranker on English alone", ranker, others)
    difference("difference", ranker, tfidf, others)


def parts():
    """On validation, since these choose the design."""
    whole = scored("whole", PAPER, FIVE, "validation")
    full_row("whole", whole)
    inputs = "addresses", "overlap", "coverage", "ngrams", "encoder"
    for part in (*inputs, "relations", "second_network", "focus", "joint"):
        without = scored(f"without-{part}", PAPER, FIVE, "validation", architecture={part: False})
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
    for part in (english, parts, dynamic_choices):
        if part.__name__ in sys.argv[3:] or not sys.argv[3:]:
            print(f"\n{part.__name__}")
            part()
