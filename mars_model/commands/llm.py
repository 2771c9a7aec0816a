import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mars_corpus.support.console import note, printable
from mars_corpus.support.files import digest_of, is_stream, locked
from mars_model.commands import options

if TYPE_CHECKING:
    from mars_model.llm.asking import Job

CHARACTERS_A_TOKEN = 3.3  # roughly, in chat


def _json_pairs(_ctx: click.Context, _param: click.Parameter, pairs: tuple[str, ...]) -> dict[str, Any]:
    try:
        return {name: json.loads(value) for name, _, value in (pair.partition("=") for pair in pairs)}
    except ValueError:
        raise click.BadParameter("""give NAME=JSON, as in max_tokens=2000 or reasoning_effort='"low"'.""") from None


@click.command()
@click.option(
    "--base-url", required=True, metavar="URL", help="Such as http://localhost:8000/v1. Chat text goes there."
)
@click.option("--model", required=True, metavar="NAME", help="As the server knows it.")
@options.dataset
@options.languages
@options.split
@options.subset
@options.context
@options.candidates
@options.template
@options.shots
@options.neutral_names
@click.option(
    "--option", multiple=True, callback=_json_pairs, metavar="NAME=JSON", help="Of each request. null drops it."
)
@click.option("--api-key-env", metavar="NAME", help="The variable that holds the key. Only OpenAI gets one unasked.")
@click.option("--allow-cut-off", is_flag=True, help="Score the replies even if most of them are cut off.")
@click.option("--concurrency", default=4, show_default=True, type=click.IntRange(1, 512))
@click.option("--requests-per-minute", "per_minute", type=click.FloatRange(0, min_open=True))
@click.option(
    "--timeout", default=120.0, show_default=True, type=click.FloatRange(0, min_open=True), help="Seconds in all."
)
@click.option("--retries", default=4, show_default=True, type=click.IntRange(0, 50), help="For each request.")
@click.option("--dry-run", is_flag=True, help="Print a prompt and the size of the job, and send nothing.")
@options.predictions
@options.as_json
def llm(base_url: str, model: str, dataset: str, predictions: Path | None, **given: Any) -> None:
    """Score a language model behind an OpenAI-compatible chat endpoint. It resumes, and needs no torch."""
    from mars_corpus.release import Release
    from mars_corpus.release.schema import SIZES
    from mars_model.embeddings.cache import cache_folder
    from mars_model.evaluation.predictions import check_writable, write_predictions
    from mars_model.evaluation.splits import ScoredSplit, show_scores
    from mars_model.llm.asking import Job, Session
    from mars_model.llm.endpoint import Endpoint
    from mars_model.llm.journal import Journal
    from mars_model.llm.prompts import Prompts

    prompts = Prompts(given["template"], given["shots"], given["neutral_names"])
    split = ScoredSplit.load(
        Release.open(dataset), given["languages"], given["split"], given["subset"], given["context"]
    )
    job = Job(split, prompts, [given["candidates"]] if given["candidates"] else SIZES)
    if given["dry_run"]:
        _describe(job)
        return

    settings = {name: given[name] for name in ("api_key_env", "timeout", "retries", "per_minute")}
    endpoint = Endpoint(base_url, model, given["option"], **settings)
    if predictions:
        check_writable(predictions)
    keeps_replies = predictions and not is_stream(predictions)
    if predictions and keeps_replies:
        kept_in = predictions.with_name(f"{predictions.stem}.replies.jsonl")
    else:
        kept_in = cache_folder() / f"replies-{digest_of([base_url, model, split.release.fingerprint])[:16]}.jsonl"
    with locked(kept_in):
        session = Session(job, endpoint, Journal(kept_in), given["allow_cut_off"])
        session.ask_all(given["concurrency"])
        answers, counts = session.read_all()
        if predictions:
            write_predictions(predictions, split, answers)
        if not keeps_replies:
            kept_in.unlink()  # the server may hold another model under this name tomorrow
    scores = split.scores(model, answers)
    show_scores(scores, split.release, split.name, split.subset, split.context, given["as_json"], job=counts)
    note(
        "{requests:,} requests with {prompt}: {prompt_tokens:,} tokens in, {completion_tokens:,} out. "
        "Counted as wrong: {refused:,} refused, {cut_off:,} cut off, {unreadable:,} unreadable.".format(
            **counts, **prompts.facts
        )
    )


def _describe(job: "Job") -> None:
    for message in next(job.questions()).messages:
        click.echo("\n".join(map(printable, [f"--- {message['role']}", *message["content"].split("\n")])))
    characters = sum(len(message["content"]) for question in job.questions() for message in question.messages)
    click.echo(
        f"\nWould send {len(job):,} requests for {len(job.split):,} samples: {characters:,} characters, "
        f"or roughly {characters / CHARACTERS_A_TOKEN:,.0f} tokens."
    )
