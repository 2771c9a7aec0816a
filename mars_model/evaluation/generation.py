"""Generated replies: their files, and how near they come to the true ones. No torch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np

from mars_model.embeddings.static import StaticVectors
from mars_model.evaluation.conditions import Conditions
from mars_model.evaluation.lines import Line
from mars_model.evaluation.metrics import RIGHT, Outcomes, Score, with_macros
from mars_model.evaluation.splits import ScoredSplit

MEASURES = {"chrf": "chrF", "bleu": "BLEU", "similarity": "Similarity"}
LENGTH = "length"  # in percent of the true replies' characters
REPLIES_HEADER = ["method", "language", "samples", *MEASURES.values(), "Length"]
UNITS = "out of 100 [95% interval over documents], and the length in percent of the true replies'"
TOKENIZERS = {"zh": "zh", **dict.fromkeys(("ja", "th", "lo", "km", "my"), "char")}  # these put no spaces between words
OTHER_TOKENIZER = "13a"


class GeneratedReply(Line):
    FORM = 'Each line is {"id": ..., "text": the reply}, in UTF-8.'
    NAME = "generated replies"

    text: str


class Replies(NamedTuple):
    texts: Mapping[str, Sequence[str]]  # by language, in the order of its samples
    conditions: Conditions


@dataclass(frozen=True)
class ReplyScore(Score):
    """It has no candidates and no ceiling."""

    decimals: ClassVar[int] = 2  # BLEU is often below 1

    def figures(self) -> list[str]:
        return [*map(self.describe, MEASURES), f"{self.value(LENGTH):.0f}"]

    def cells(self) -> list[str]:
        """Its row under REPLIES_HEADER."""
        return [self.label, self.language, f"{self.samples:,}", *self.figures()]

    def to_json(self) -> dict[str, Any]:
        left_out = "candidates", "adr_ceiling", f"{LENGTH}_interval", f"{LENGTH}_p_value"
        figures = {key: value for key, value in super().to_json().items() if key not in left_out}
        return {"task": "generate", **figures, "bleu_tokenizers": list(map(tokenizer_for, self.languages))}


def read_replies(path: Path, split: ScoredSplit) -> Replies:
    given, conditions = GeneratedReply.answering(path, split)
    return replies_of(split, {one.id: one.text for one in given.values()}, conditions)


def replies_of(split: ScoredSplit, by_id: Mapping[str, str], conditions: Conditions) -> Replies:
    texts = {language: [by_id[name] for name in samples.ids] for language, samples in split.samples.items()}
    return Replies(texts, conditions)


def write_replies(path: Path, split: ScoredSplit, replies: Replies) -> None:
    lines = (
        {"id": name, "text": text}
        for language, samples in split.samples.items()
        for name, text in zip(samples.ids, replies.texts[language], strict=True)
    )
    GeneratedReply.write(path, lines, split.subset, replies.conditions)


def reply_scores(split: ScoredSplit, method: str, replies: Replies) -> list[Score]:
    """Their conditions name the context only where the system read another than this split has."""
    conditions = dict(replies.conditions)
    if conditions.get("context") == split.context_length:
        del conditions["context"]
    vectors, metrics, scores = StaticVectors(), (*MEASURES, LENGTH), []
    for language, samples in split.samples.items():
        truths = [samples.inputs.texts[number] for number in samples.true_responses.tolist()]
        outcomes = Outcomes(measured(replies.texts[language], truths, language, vectors), samples.documents, language)
        scores.append(ReplyScore(method, language, 0, 0, (outcomes,), conditions=conditions, metrics=metrics))
    return with_macros(scores, split.subset)


def measured(texts: Sequence[str], truths: Sequence[str], language: str, vectors: StaticVectors) -> np.ndarray:
    """[N, MEASURES + LENGTH] The mean of a column is that measure of all the texts."""
    from sacrebleu.metrics import BLEU, CHRF

    metrics = CHRF(), BLEU(tokenize=tokenizer_for(language), force=True)
    ours, theirs = (vectors.bags(some, language).vectors(slice(None)) for some in (texts, truths))
    similarity = RIGHT * np.sum(ours * theirs, 1)
    length = RIGHT * np.array(list(map(len, texts))) / np.mean(list(map(len, truths)))
    return np.column_stack([*(pseudo_values(metric, texts, truths) for metric in metrics), similarity, length])


def tokenizer_for(language: str) -> str:
    return TOKENIZERS.get(language.partition("-")[0], OTHER_TOKENIZER)


def pseudo_values(metric: Any, texts: Sequence[str], truths: Sequence[str]) -> np.ndarray:
    """[N] Their mean is the score of the whole corpus, and each differs from it as far as its sample moves that score.

    chrF and BLEU are no means over samples. These values of the jackknife give them the intervals of one that is.
    """
    # sacrebleu's own significance tests take a score apart with these two methods.
    counts = np.array(metric._extract_corpus_statistics(texts, [truths]))
    total = counts.sum(0)
    whole = metric._compute_score_from_stats(total.tolist()).score
    without_each = np.array([metric._compute_score_from_stats(rest).score for rest in (total - counts).tolist()])
    return whole + (len(texts) - 1) * (without_each.mean() - without_each)
