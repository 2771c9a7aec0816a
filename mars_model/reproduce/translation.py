"""Section 7.3: a release in one language, machine-translated from another, to pre-train on."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import torch
from langcodes import Language

from mars_corpus.errors import MarsError
from mars_corpus.options import known_languages
from mars_corpus.release import Release
from mars_corpus.release.schema import SAMPLE_SCHEMA, text_key
from mars_corpus.release.writing import finish_release, new_release, replaceable_release, write_shard
from mars_corpus.support.files import digest_of
from mars_corpus.support.hub import hub_errors
from mars_model.data.samples import Samples, hashes_as_text
from mars_model.embeddings.cache import cache_folder, cached
from mars_model.embeddings.pretrained import WEIGHTS_ONLY, find_model, set_up_transformers
from mars_model.evaluation.splits import Sample, ScoredSplit

DEFAULT_MODEL = "Helsinki-NLP/opus-mt-{source}-{target}"
REMEDY = (
    "opus-mt lacks some pairs. Name a model that has this one: one for a group of languages, such as "
    "Helsinki-NLP/opus-mt-en-ROMANCE, or google-t5/t5-small for English to German."
)
TARGET_TOKEN = re.compile(r">>([a-z]{2,3})(?:_\w+)?<<")
MAX_TOKENS, BATCH, ROWS_AT_ONCE = 128, 64, 2_000
MORE_TOKENS = 8  # that a translation may have than its source
INHERITED = ("options", "model_written", "formats", "crawled_from_ubuntu")  # of the manifest
VALIDATION_SHARE = 5  # a subset's validation split is a fifth of its train split


class Translator:
    """Greedy translation. Each distinct text is translated once, and kept in the cache."""

    def __init__(self, name: str, source: str, target: str, device: torch.device) -> None:
        if target not in known_languages() or target == source:
            raise MarsError(f"Cannot translate {source} into {target!r}. Choose another language's code, such as de.")
        self.name, self.device = name.replace("{source}", source).replace("{target}", target), device
        self.remedy = f"It should translate {source} into {target}. {REMEDY}"
        self.folder, revision = find_model(self.name, self.remedy)
        self.cache = cache_folder() / f"translations-2-{revision}-{source}-{target}.sqlite"
        self.prefix = self._prefix(source, target)

    def _prefix(self, source: str, target: str) -> str:
        """What tells a model of several pairs which is meant: T5's task, or Marian's token such as `>>por<<`."""
        model, tokenizer = self._loaded
        tasks = getattr(model.config, "task_specific_params", None) or {}
        tasks = {name: task for name, task in tasks.items() if name.startswith("translation_")}
        tokens = list(filter(None, map(TARGET_TOKEN.fullmatch, sorted(tokenizer.get_vocab(), key=len))))
        if not tasks and not tokens:
            return ""
        if task := tasks.get(f"translation_{source}_to_{target}"):
            return task.get("prefix", "")
        wanted = Language.get(target)
        for token in tokens:
            if token[1] in (wanted.language, wanted.to_alpha3()):
                return f"{token[0]} "
        raise MarsError(f"{self.name} does not translate {source} to {target}. {REMEDY}")

    def __call__(self, texts: Sequence[str]) -> dict[str, str]:
        ordered = sorted(texts, key=lambda text: (len(text), text))
        values = cached(self.cache, ordered, self._translate, "Translating", BATCH)
        return {text: value.decode().strip() or text for text, value in zip(ordered, values, strict=True)}

    def _translate(self, texts: Sequence[str]) -> list[bytes]:
        model, tokenizer = self._loaded
        prompts = [self.prefix + text for text in texts]
        inputs = tokenizer(prompts, return_tensors="pt", padding=True, truncation=True, max_length=MAX_TOKENS)
        longest = min(inputs["input_ids"].shape[1] + MORE_TOKENS, MAX_TOKENS)
        outputs = model.generate(**inputs.to(self.device), max_new_tokens=longest, num_beams=1, do_sample=False)
        return [text.encode() for text in tokenizer.batch_decode(outputs, skip_special_tokens=True)]

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        set_up_transformers()
        from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

        # Where a repository has only a pickle, transformers fetches the Hub's safetensors conversion by name.
        weights = str(self.folder) if any(self.folder.glob("*.safetensors")) else self.name
        try:
            with hub_errors(f"load {self.name}", self.remedy):
                model = AutoModelForSeq2SeqLM.from_pretrained(weights, trust_remote_code=False, **WEIGHTS_ONLY)
                return model.to(self.device).eval(), AutoTokenizer.from_pretrained(self.folder, trust_remote_code=False)
        except ValueError:
            raise MarsError(f"{self.name} is not a translation model that transformers can run. {REMEDY}") from None


def translate_release(
    release: Release,
    source: str,
    target: str,
    out: Path,
    translate: Callable[[Sequence[str]], dict[str, str]],
    max_samples: int | None = None,
) -> Release:
    """Write `source`'s train and validation samples, translated, as the language `target` of a new release."""
    for split in ("train", "validation"):
        release.require([source], split)
    if (present := replaceable_release(out)) and "translation" not in present.manifest:
        raise MarsError(f"{out} holds a release that is no translation. Choose another --out.")

    with new_release(out) as folder:
        shards, statistics, hashes = [], {}, {}
        for name, share in (("train", 1), ("validation", VALIDATION_SHARE)):
            scored = ScoredSplit.load(release, [source], name)
            whole = scored.samples[source]
            rows = _first_documents(whole, max_samples and max(max_samples // share, 1))
            samples = whole.take(rows)
            texts = [
                whole.inputs.texts[at] for at in np.union1d(samples.inputs.context, samples.inputs.responses) if at
            ]
            translations, chosen = translate(texts), scored.rows(source, samples.ids)
            tables = (_translated(islice(chosen, ROWS_AT_ONCE), translations) for _ in rows[::ROWS_AT_ONCE])
            shards += write_shard(folder, target, name, 0, tables)
            hashes[name] = hashes_as_text(whole.hashes[np.isin(whole.documents, whole.documents[rows])])
            statistics[name] = {"documents": len(samples.document_names), "messages": len(texts), "samples": len(rows)}
        details = {key: release.manifest[key] for key in INHERITED if key in release.manifest}
        origin = {"source": source, "target": target, "of": release.fingerprint, "marks": hashes}
        finish_release(folder, shards, details | {"translation": origin, "statistics": {target: statistics}})
    return Release(out)


def _first_documents(samples: Samples, limit: int | None) -> np.ndarray:
    """The rows of that many samples. Whole documents need the fewest translations a sample."""
    ranks = np.unique(list(map(digest_of, samples.document_names)), return_inverse=True)[1]
    return np.sort(np.argsort(ranks[samples.documents], kind="stable")[:limit])


def _translated(samples: Iterable[Sample], translations: dict[str, str]) -> pa.Table:
    rows = list(map(dict, samples))
    for row in rows:
        for turn in row["context"]:
            turn["text"] = translations[turn["text"]]
        # Two candidates may translate alike. The false one then stays as it was.
        candidates: dict[str, str] = {}
        taken = set()
        for text in (row["responses_10"][row["label_10"]], *row["responses_10"]):
            if text not in candidates:
                candidates[text] = text if text_key(translations[text]) in taken else translations[text]
                taken.add(text_key(candidates[text]))
        for column in ("responses_2", "responses_10"):
            row[column] = [candidates[text] for text in row[column]]
    return pa.Table.from_pylist(rows, SAMPLE_SCHEMA)
