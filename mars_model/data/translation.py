"""Section 7.3: a release in one language, machine-translated from another, to pre-train on."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import torch

from mars_corpus.documents.detector import known_languages
from mars_corpus.errors import MarsError
from mars_corpus.release import Release
from mars_corpus.release.schema import SAMPLE_SCHEMA, text_key
from mars_corpus.release.writing import finish_release, replaceable_release, write_shard
from mars_corpus.support.files import digest_of, replacing
from mars_corpus.support.hub import hub_errors
from mars_model.embeddings.cache import cache_folder, cached
from mars_model.embeddings.pretrained import find_model, quiet_transformers

DEFAULT_MODEL = "Helsinki-NLP/opus-mt-{source}-{target}"
REMEDY = "Name another translation model, such as google-t5/t5-small for English to German."
MAX_TOKENS, BATCH = 128, 64
VALIDATION_SHARE = 5  # a subset's validation split is a fifth of its train split


class Translator:
    """Greedy translation. Each distinct text is translated once, and kept in the cache."""

    def __init__(self, name: str, source: str, target: str, device: torch.device) -> None:
        if target not in known_languages() or target == source:
            raise MarsError(f"Cannot translate {source} into {target!r}. Choose another language's code, such as de.")
        self.name, self.device = name.replace("{source}", source).replace("{target}", target), device
        self.folder, revision = find_model(self.name, REMEDY)
        self.cache = cache_folder() / f"translations-1-{revision}-{source}-{target}.sqlite"
        tasks = getattr(self._loaded[0].config, "task_specific_params", None) or {}
        task = tasks.get(f"translation_{source}_to_{target}")
        if not task and any(key.startswith("translation_") for key in tasks):
            raise MarsError(f"{self.name} does not translate {source} to {target}. {REMEDY}")
        self.prefix = (task or {}).get("prefix", "")

    def __call__(self, texts: Sequence[str]) -> dict[str, str]:
        ordered = sorted(texts, key=lambda text: (len(text), text))
        values = cached(self.cache, ordered, self._translate, "Translating", BATCH)
        return {text: value.decode().strip() or text for text, value in zip(ordered, values, strict=True)}

    def _translate(self, texts: Sequence[str]) -> list[bytes]:
        model, tokenizer = self._loaded
        prompts = [self.prefix + text for text in texts]
        inputs = tokenizer(prompts, return_tensors="pt", padding=True, truncation=True, max_length=MAX_TOKENS)
        longest = min(inputs["input_ids"].shape[1] + 8, MAX_TOKENS)
        outputs = model.generate(**inputs.to(self.device), max_new_tokens=longest, num_beams=1, do_sample=False)
        return [text.encode() for text in tokenizer.batch_decode(outputs, skip_special_tokens=True)]

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        quiet_transformers()
        from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

        # Where a repository has only a pickle, transformers fetches the Hub's safetensors conversion by name.
        weights = str(self.folder) if any(self.folder.glob("*.safetensors")) else self.name
        try:
            with hub_errors(f"load {self.name}", REMEDY):
                model = AutoModelForSeq2SeqLM.from_pretrained(weights, use_safetensors=True, trust_remote_code=False)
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

    with replacing(out) as folder:
        shards, statistics = [], {}
        for split, share in (("train", 1), ("validation", VALIDATION_SHARE)):
            quotas = _quotas(release, source, split, max_samples and max(max_samples // share, 1))
            texts = {text for table in _subset(release, source, split, quotas) for text in _texts(table)}
            translations = translate(list(texts))
            tables = (_translated(table, translations) for table in _subset(release, source, split, quotas))
            shards.append(write_shard(folder, target, split, 0, tables))
            statistics[split] = {"documents": len(quotas), "messages": len(texts), "samples": shards[-1].rows}
        details = {key: release.manifest.get(key) for key in ("options", "model_written", "formats", "from_ubuntu")}
        origin = {"source": source, "target": target, "of": release.fingerprint}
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
