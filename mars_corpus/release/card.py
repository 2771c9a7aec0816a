"""A release's README.md, which is dataset_card.md with the measured figures filled in."""

import re
from bisect import bisect_right
from pathlib import Path
from typing import Any

import jinja2
import pyarrow as pa
import pyarrow.parquet as pq
import yaml

from mars_corpus.release import Release
from mars_corpus.release.schema import CORPUS_SUFFIX, MIXED

PACKAGE = Path(__file__).parents[1]
OUR_TITLE = "M-ARS: addressee and response selection in multilingual group chat"
PLAIN_TITLE = "Addressee and response selection in group chat"
SIZE_CATEGORIES = ("n<1K", "1K<n<10K", "10K<n<100K", "100K<n<1M", "1M<n<10M", "10M<n<100M", "100M<n<1B")  # the Hub's
HUB_LICENCES = re.compile(
    r"mit|apache-2\.0|bsd-[23]-clause|cc0-1\.0|cc-by(?:-nc)?(?:-sa|-nd)?-4\.0|odbl|odc-by|pddl|unlicense|[al]?gpl-3\.0"
)


def render_card(
    release: Release, probes: dict[str, dict[str, float | None]] | None = None, contact: str | None = None
) -> str:
    """`probes` holds the audit's figures by language, and `contact` is the publisher's.

    No chat text, nick or file name goes into a card.
    """
    manifest, options = release.manifest, release.manifest["options"]
    from_ubuntu = manifest.get("crawled_from_ubuntu", False)
    is_ours = from_ubuntu or manifest["model_written"]
    title = " ".join((options.get("title") or (OUR_TITLE if is_ours else PLAIN_TITLE)).split())
    licence = options.get("license") or ("public-domain" if from_ubuntu else None)
    totals = {language: release.totals(language) for language in manifest["statistics"]}

    packaged = PACKAGE / "data" / "dataset_card.md"
    source = packaged if packaged.exists() else PACKAGE.parent / "dataset_card.md"
    template = jinja2.Template(source.read_text("utf-8"), trim_blocks=True, keep_trailing_newline=True)
    facts = {"release": release, "benchmark": release.benchmark, "totals": totals, "title": title, "probes": probes}
    body = template.render(manifest | facts, contact=" ".join((contact or "").split()))
    metadata = yaml.dump(_metadata(release, title, licence), Dumper=_Dumper, sort_keys=False)
    return f"---\n{metadata}---\n\n{body}"


class _Dumper(getattr(yaml, "CSafeDumper", yaml.SafeDumper)):  # type: ignore[misc]
    def ignore_aliases(self, data: object) -> bool:
        return True


def _licence_keys(licence: str | None) -> dict[str, str]:
    """The Hub rejects a card whose `license` is not on its list."""
    if not licence:
        return {}
    name = re.sub(r"[^a-z0-9.]+", "-", licence.lower()).strip("-")
    return {"license": name} if HUB_LICENCES.fullmatch(name) else {"license": "other", "license_name": name or "other"}


def size_category(samples: int) -> str:
    return SIZE_CATEGORIES[bisect_right([10**power for power in range(3, 9)], samples)]


def _metadata(release: Release, title: str, licence: str | None) -> dict[str, Any]:
    first_shards = {shard.config: release.folder / shard.path for shard in reversed(release.shards)}
    configs = dict.fromkeys(shard.config for shard in release.shards)
    names = sorted(configs, key=lambda name: name.endswith(CORPUS_SUFFIX))
    samples = sum(shard.rows for shard in release.shards if not shard.config.endswith(CORPUS_SUFFIX))
    return {
        "pretty_name": title,
        "language": sorted({"multilingual" if code == MIXED else code.partition("-")[0] for code in release.languages}),
        **_licence_keys(licence),
        "size_categories": [size_category(samples)],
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
            {"config_name": name, "features": _features(pq.read_schema(first_shards[name]))} for name in names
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
