"""Section 7.3: a release in one language, machine-translated from another, to pre-train on."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import torch
from langcodes import Language

from mars_corpus.errors import MarsError
from mars_corpus.options import known_languages
from mars_corpus.release import Release
from mars_corpus.release.schema import SAMPLE_SCHEMA, text_key
from mars_corpus.release.writing import finish_release, new_release, replaceable_release, write_shard
from mars_corpus.support.files import digest_of
from mars_corpus.support.hub import hub_errors
from mars_model.data.samples import load_samples, marks_as_text
from mars_model.embeddings.cache import cache_folder, cached
from mars_model.embeddings.pretrained import WEIGHTS_ONLY, find_model, set_up_transformers

DEFAULT_MODEL = "Helsinki-NLP/opus-mt-{source}-{target}"
REMEDY = (
    "opus-mt lacks some pairs. Name a model that has this one: one for a group of languages, such as "
    "Helsinki-NLP/opus-mt-en-ROMANCE, or google-t5/t5-small for English to German."
)
TARGET_TOKEN = re.compile(r">>([a-z]{2,3})(?:_\w+)?<<")
MAX_TOKENS, BATCH = 128, 64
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
        tokens = sorted((match for match in map(TARGET_TOKEN.fullmatch, tokenizer.get_vocab()) if match), key=_length)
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


def _length(match: re.Match[str]) -> int:
    return len(match[0])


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
        shards, statistics, marks = [], {}, {}
        for split, share in (("train", 1), ("validation", VALIDATION_SHARE)):
            quotas = _quotas(release, source, split, max_samples and max(max_samples // share, 1))
            texts = {text for table in _subset(release, source, split, quotas) for text in _texts(table)}
            translations = translate(list(texts))
            tables = (_translated(table, translations) for table in _subset(release, source, split, quotas))
            shards += write_shard(folder, target, split, 0, tables)
            marks[split] = marks_as_text(_marks(release, source, split, quotas))
            statistics[split] = {"documents": len(quotas), "messages": len(texts), "samples": shards[-1].rows}
        details = {key: release.manifest[key] for key in INHERITED if key in release.manifest}
        origin = {"source": source, "target": target, "of": release.fingerprint, "marks": marks}
        finish_release(folder, shards, details | {"translation": origin, "statistics": {target: statistics}})
    return Release(out)


def _quotas(release: Release, language: str, split: str, limit: int | None) -> dict[str, int]:
    """How many of each document's first samples to take. Whole documents need the fewest translations a sample."""
    names = pa.concat_tables(release.tables(language, split, ["document"]))["document"]
    sizes = {row["values"]: row["counts"] for row in names.value_counts().to_pylist()}
    quotas, left = {}, limit or len(names)
    for name in sorted(sizes, key=digest_of):
        if left:
            quotas[name] = min(sizes[name], left)
            left -= quotas[name]
    return quotas


def _marks(release: Release, language: str, split: str, quotas: dict[str, int]) -> np.ndarray:
    """Of the documents that are translated, so that a run which trains on them is known to have seen them."""
    samples = load_samples(release, language, split)
    is_translated = np.array([name in quotas for name in samples.document_names])
    return samples.marks[is_translated[samples.documents]]


def _subset(release: Release, language: str, split: str, quotas: dict[str, int]) -> Iterator[pa.Table]:
    left = dict(quotas)
    for table in release.tables(language, split):
        rows = []
        for row, name in enumerate(table["document"].to_pylist()):
            if left.get(name):
                left[name] -= 1
                rows.append(row)
        if rows:
            yield table.take(rows)


def _texts(table: pa.Table) -> list[str]:
    said = pc.struct_field(pc.list_flatten(table["context"]), "text")
    return [*said.unique().to_pylist(), *pc.list_flatten(table["responses_10"]).unique().to_pylist()]


def _translated(table: pa.Table, translations: dict[str, str]) -> pa.Table:
    rows = table.to_pylist()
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
