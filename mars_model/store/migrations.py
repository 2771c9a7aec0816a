"""From runs of formats 1 to 3, and threads models of formats 1 and 2, to today's. No other code knows of them."""

import re
from typing import Any

import numpy as np

Weights = dict[str, np.ndarray]

# What a ranker was trained with, if its format does not record it.
FIRST_RANKER = {
    "match": 16,
    "products": 4,
    "meaning_dropout": 0.0,
    "rare": 7.5,
    "topic_weight": 0.0,
    "message_dropout": 0.0,
} | dict.fromkeys(("coverage", "letters", "relations", "second_network", "names", "focus"), False)
FIRST_THREADS = {"meaning": 0, "hindsight": False}
LATER_THREADS_WEIGHTS: Weights = {  # as for a model that knows no word pieces, and nothing of which links are recorded
    "lexicon.spellings": np.zeros(0, np.uint8),
    "lexicon.directions": np.zeros((1, 1), np.int8),
    "lexicon.weights": np.zeros(1, np.float16),
    **{f"records.{kind}.weight": np.zeros((1, 1), np.float32) for kind in ("links", "addressees")},
    **{f"records.{kind}.bias": np.zeros(1, np.float32) for kind in ("links", "addressees")},
}
LAYERS = {"ranker": "input", "dynamic": "sentence", "encoder": "all"}  # of a pretrained encoder
RUN_NAMES = {  # format 1 names a ranker's layers without their blocks, and formats 1 and 2 without their network
    r"texts\.(rarity\.)": r"\1",
    r"((?:turn|layers|norm)\.)": r"context.\1",
    r"((?:role\w*|attention|agent|prior)\.)": r"agents.\1",
    r"((?:query|key|match|match_of\w+)\.)": r"matcher.\1",
    r"((?:pair\w*|score)\.)": r"scorer.\1",
    r"((?:texts|context|agents|matcher|scorer|names)\.)": r"networks.0.\1",
    r"meeting\.": "cross_attention.",
}
THREADS_NAMES = {
    r"weights\.": "",
    r"(round\d+|lexicon)_": r"\1.",
    r"(.*)_(weight|bias)$": r"\1.\2",
    r"bags$": "bags.weight",
}


def current_config(config: dict[str, Any]) -> dict[str, Any]:
    if _is_threads_1(config):
        config |= config.pop("training") | {"architecture": config.pop("network", {}) | FIRST_THREADS}
    elif _is_earlier_run(config):
        model, architecture = config["model"], config["architecture"]
        if model in ("ranker", "encoder"):
            architecture = {key.replace("meeting", "attention"): value for key, value in architecture.items()}
            config["architecture"] = FIRST_RANKER | {key: value for key, value in architecture.items() if key != "deep"}
        if "encoder" in config["vectors"]:
            config["vectors"].setdefault("layer", LAYERS.get(model, "sentence"))
        for stage in config["stages"]:
            stage["sources"], stage["epoch_of"] = stage.pop("languages"), stage.pop("pace")
        config.setdefault("records_all_it_has_seen", False)
    if config["format"] == "m-ars threads model" and config["format_version"] < 3 and "architecture" in config:
        config["architecture"] = {"rounds": 3, "shortlist": 0} | config["architecture"]
    return config


def hashes_elsewhere(config: dict[str, Any], weights: Weights) -> Weights | None:
    """The hashes of the training documents, for the formats that have no file of them."""
    if config["format_version"] == 1:
        return {"train": weights.pop("seen", np.zeros(0, np.uint32))}
    return None


def current_weights(config: dict[str, Any], weights: Weights) -> Weights:
    if _is_threads_1(config):
        weights = _renamed(weights, THREADS_NAMES) | LATER_THREADS_WEIGHTS
        if "pair.weight" in weights:  # its features now come last, so that more can follow
            weights["pair.weight"] = np.roll(weights["pair.weight"], config["architecture"].get("gathered", 16), 1)
    elif _is_earlier_run(config) and config["model"] in ("ranker", "encoder"):
        weights = _renamed(weights, RUN_NAMES)
        width, match = config["architecture"]["width"], config["architecture"]["match"]
        for network in range(1 + config["architecture"]["second_network"]):  # later layers, which add nothing at zero
            for layer, size in (("matcher.second", match), ("scorer.factors.0", width), ("scorer.factors.1", width)):
                weights.setdefault(f"networks.{network}.{layer}.weight", np.zeros((size, size), np.float32))
                weights.setdefault(f"networks.{network}.{layer}.bias", np.zeros(size, np.float32))
    return weights


def current_checkpoint(
    config: dict[str, Any], metadata: dict[str, str], parts: dict[str, Weights]
) -> dict[str, Weights]:
    """Those of format 1 have no version. Their optimizers' state is in another order, so it starts afresh."""
    if "format_version" in metadata or config.get("model") == "dynamic":
        return parts
    earlier = config | {"format_version": 1}
    weights = {part: current_weights(earlier, parts[part]) for part in ("model", "best")}
    return weights | {"critics": parts["critics"]}


def _is_threads_1(config: dict[str, Any]) -> bool:
    return (config["format"], config["format_version"]) == ("m-ars threads model", 1)


def _is_earlier_run(config: dict[str, Any]) -> bool:
    return config["format"] == "m-ars run" and config["format_version"] < 4


def _renamed(weights: Weights, rules: dict[str, str]) -> Weights:
    for old, new in rules.items():
        weights = {re.sub(f"^{old}", new, name): values for name, values in weights.items()}
    return weights
