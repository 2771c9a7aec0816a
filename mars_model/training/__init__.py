"""`train`: from a release and a user's options to a run."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from mars_corpus.errors import MarsError
from mars_corpus.release import Release
from mars_corpus.support.console import note
from mars_corpus.support.files import is_vacant
from mars_model import runs
from mars_model.data.samples import load_samples
from mars_model.models import model_named
from mars_model.models.devices import choose_device
from mars_model.training.methods import Stage, plan_stages
from mars_model.training.processes import joined_processes
from mars_model.training.recipes import Recipe, train_recipe
from mars_model.training.selection import PreparedRelease


def train(
    dataset: str | Path,
    out: str | Path,
    *,
    model: str = "ranker",
    method: str = "trgonly",
    source: Sequence[str] = (),
    target: Sequence[str] = (),
    embeddings: Sequence[str] = (),
    init: str | Path | None = None,
    device: str = "auto",
    architecture: dict[str, Any] | None = None,
    **settings: Any,
) -> Path:
    """Train into `out`, or go on with the unfinished run there. `settings` are fields of Settings.

    `init` is a run that takes the place of the method's pre-training.
    """
    kind = model_named(model)
    release, out, chosen_device = Release.open(dataset), Path(out), choose_device(device)
    init = Path(init) if init else None
    present = None if is_vacant(out) else runs.config_to_replace(out)
    resumes_format_1 = present is not None and present["format_version"] == 1

    if init:
        start = runs.read_config(init)
        if start["model"] != model or embeddings or architecture:
            raise MarsError(f"--init {init} decides the model and its vectors. Give --model {start['model']} alone.")
        stages = _stages_after(init, release, method, source, target, may_widen=not resumes_format_1)
        architecture = start["architecture"]
        opened = kind.reopen_embeddings(start["vectors"], init, chosen_device)
    else:
        stages = plan_stages(release, method, source, target)
        opened = kind.open_embeddings(embeddings, chosen_device)
    if present and resumes_format_1:  # with the defaults that it began with
        settings.setdefault("max_epochs", present["settings"]["max_epochs"])
        architecture = kind.format_1_config | (architecture or {})

    recipe = Recipe(model, method, stages, replace(kind.settings, **settings), architecture or {}, init)
    with joined_processes(chosen_device) as processes:
        trained = train_recipe(recipe, PreparedRelease(release, opened), out, chosen_device, processes)
        if not trained and processes.is_first:
            note(f"{out} is already trained.")
    return out


def _stages_after(
    init: Path, release: Release, method: str, source: Sequence[str], target: Sequence[str], may_widen: bool
) -> list[Stage]:
    """The method's stages less pre-training. Unless languages were chosen, no data that is new to `init` is lost."""
    chose_languages = bool(source or target)
    if method == "finetune" and may_widen and not chose_languages and release.require((), "train") == ["en"]:
        release.require(["en"], "validation")
        return [Stage("finetune", ("en",))]
    first, *later = plan_stages(release, method, source, target)
    if not later:
        return [first]

    seen = runs.read_seen(init)
    for language in first.languages:
        if any(language in stage.languages for stage in later):
            continue
        samples = load_samples(release, language, "train")
        is_new = len(seen.documents_among(samples, with_validation=False)) < len(samples.document_names)
        if is_new and may_widen and not chose_languages:
            later = [replace(stage, languages=(language, *stage.languages)) for stage in later]
        else:
            reason = "it is a source and no --target" if is_new else f"{init} has trained on them"
            note(f"The {len(samples):,} samples in {language} are left out: {reason}. --method trgonly uses them.")
    return later
