"""`train`: from a release and a user's options to a run."""

from collections.abc import Sequence
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

from mars_corpus.errors import MarsError
from mars_corpus.release import Release
from mars_corpus.support.console import note
from mars_model.data.samples import context_length, load_samples
from mars_model.embeddings import reopen_embeddings
from mars_model.models import model_named
from mars_model.models.devices import choose_device
from mars_model.models.memory import SMALLER_MODEL, SMALLER_STEPS, explaining_memory
from mars_model.models.settings import Settings
from mars_model.store import RUN, StoredModel
from mars_model.training.methods import Stage, plan_stages
from mars_model.training.processes import cores_left_to, joined_processes, workers_for
from mars_model.training.recipes import Recipe, train_recipe
from mars_model.training.selection import PreparedRelease


def train(
    dataset: str | Path | Sequence[str | Path],
    out: str | Path,
    *,
    model: str = "ranker",
    method: str = "trgonly",
    source: Sequence[str] = (),
    target: Sequence[str] = (),
    embeddings: Sequence[str] = (),
    init: str | Path | None = None,
    context: int | None = None,
    device: str = "auto",
    accumulate: int = 1,
    workers: int | None = None,
    architecture: dict[str, Any] | None = None,
    **settings: Any,
) -> Path:
    """Train into `out`, or go on with the unfinished run there. `settings` are fields of Settings.

    With several releases, the languages and the context are chosen in the first, and all of the others are added.
    `init` is a run that takes the place of the method's pre-training. `device`, `accumulate` and `workers` decide only
    how the work is done, and may change when a run is resumed.
    """
    kind = model_named(model)
    _refuse_foreign_options(model, architecture or {}, settings)
    release, *more = map(Release.open, [dataset] if isinstance(dataset, str | Path) else dataset)
    out, chosen_device = Path(out), choose_device(device)
    present, context = RUN.config_to_replace(out), context_length(release, context)
    if more and method != "trgonly":
        raise MarsError(f"{method} trains on one release. Give one --dataset, or use --method trgonly.")
    init = RUN.find(init) if init else None
    if init:
        start = StoredModel.load(RUN, init)
        if start.config["model"] != model or embeddings or architecture:
            raise MarsError(
                f"--init {init} decides the model and its vectors. Give --model {start.config['model']} alone."
            )
        stages, architecture = _stages_after(start, release, method, source, target), start.config["architecture"]
        opened = reopen_embeddings(start.config["vectors"], init, str(chosen_device))
    else:
        stages, opened = plan_stages(release, method, source, target), kind.open_embeddings(embeddings, chosen_device)
    if present and present["model"] == model and present["format_version"] < RUN.version:
        settings = asdict(Settings(**present["settings"])) | settings  # the defaults that it began with
        architecture = present["architecture"] | (architecture or {})

    if settings.get("unaddressed") and model == "ranker":  # in the added steps, they would be learnt by heart
        architecture = {"relations": False} | (architecture or {})

    data = PreparedRelease(release, opened, context, more)
    stages = [replace(stage, sources=(*stage.sources, *data.more)) for stage in stages]
    recipe = Recipe(model, method, stages, replace(kind.settings, **settings), architecture or {}, init)
    workers = workers_for(chosen_device, kind.cpu_workers) if workers is None else workers
    with (
        cores_left_to(workers),
        joined_processes(chosen_device, accumulate, workers) as processes,
        explaining_memory(f"{SMALLER_STEPS} {SMALLER_MODEL}" if kind.settings.encoder_rate else SMALLER_STEPS),
    ):
        train_recipe(recipe, data, out, chosen_device, processes)
    return out


def _refuse_foreign_options(model: str, architecture: dict[str, Any], settings: dict[str, Any]) -> None:
    kind = model_named(model)
    if unknown := set(architecture) - {field.name for field in fields(kind.Config)}:
        raise MarsError(f"The model {model} has no {min(unknown)}. Leave that out, or choose another --model.")
    if settings.get("encoder_rate") and not kind.settings.encoder_rate:
        raise MarsError(f"The model {model} fine-tunes no encoder. Leave out --encoder-rate, or use --model encoder.")


def _stages_after(
    start: StoredModel, release: Release, method: str, source: Sequence[str], target: Sequence[str]
) -> list[Stage]:
    """The method's stages less pre-training. Unless languages were chosen, no data that is new to `start` is lost."""
    chose_languages = bool(source or target)
    if method == "finetune" and not chose_languages and release.require((), "train") == ["en"]:
        release.require(["en"], "validation")
        return [Stage("finetune", ("en",))]
    first, *later = plan_stages(release, method, source, target)
    if not later:
        return [first]

    for language in first.sources:
        if any(language in stage.sources for stage in later):
            continue
        samples = load_samples(release, language, "train")
        is_new = len(start.documents.among(samples.hashes, samples.documents)) < len(samples.document_names)
        if is_new and not chose_languages:
            later = [replace(stage, sources=(language, *stage.sources)) for stage in later]
        else:
            reason = "it is a source and no --target" if is_new else "the run of --init has trained on them"
            note(f"The {len(samples):,} samples in {language} are left out: {reason}. --method trgonly uses them.")
    return later
