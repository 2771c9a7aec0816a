"""A release's manifest and README.md. The README is dataset_card.md with the measured figures filled in."""

from pathlib import Path
from typing import Any

import jinja2
import pyarrow as pa
import yaml

from mars_corpus.release import Release
from mars_corpus.release.schema import CORPUS_SCHEMA, SAMPLE_SCHEMA

PACKAGE = Path(__file__).parents[1]


def render_card(release: Release, probes: dict[str, dict[str, float | None]] | None = None) -> str:
    """`probes` holds the audit's figures by language. No chat text, nick or file name goes into a card."""
    manifest = release.manifest
    ubuntu = manifest.get("from_ubuntu", False) and not manifest["model_written"]
    totals = {language: release.totals(language) for language in manifest["statistics"]}
    packaged = PACKAGE / "data" / "dataset_card.md"
    source = packaged if packaged.exists() else PACKAGE.parent / "dataset_card.md"
    template = jinja2.Template(source.read_text("utf-8"), trim_blocks=True, keep_trailing_newline=True)
    body = template.render(manifest, release=release, totals=totals, ubuntu=ubuntu, probes=probes)
    return f"---\n{yaml.dump(_metadata(release, ubuntu), Dumper=_Dumper, sort_keys=False)}---\n\n{body}"


class _Dumper(getattr(yaml, "CSafeDumper", yaml.SafeDumper)):  # type: ignore[misc]
    def ignore_aliases(self, data: object) -> bool:
        return True


def _metadata(release: Release, ubuntu: bool) -> dict[str, Any]:
    names = sorted(dict.fromkeys(shard.config for shard in release.shards), key=lambda name: name.endswith("-corpus"))
    licence = {"license": "other", "license_name": "public-domain"} if ubuntu else {}
    return {
        "pretty_name": "M-ARS",
        "language": sorted({language.partition("-")[0] for language in release.languages}),
        **licence,
        "task_categories": ["multiple-choice"],
        "tags": ["conversation", "response-selection", "addressee-selection"],
        "configs": [
            {
                "config_name": name,
                "data_files": [
                    {"split": split, "path": [shard.path for shard in release.shards_of(name, split)]}
                    for split in release.splits(name)
                ],
            }
            for name in names
        ],
        "dataset_info": [
            {"config_name": name, "features": _features(CORPUS_SCHEMA if name.endswith("-corpus") else SAMPLE_SCHEMA)}
            for name in names
        ],
    }


def _features(fields: pa.Schema | pa.StructType) -> list[dict[str, Any]]:
    """A schema in the YAML form of `datasets`, which is too slow to import for this."""
    features: list[dict[str, Any]] = []
    for field in fields:
        if pa.types.is_list(field.type):
            item = field.type.value_type
            features.append({"name": field.name, "list": _features(item) if pa.types.is_struct(item) else str(item)})
        else:
            features.append({"name": field.name, "dtype": str(field.type)})
    return features
