import json
from typing import Any

import click

from mars_corpus.support.console import note, printable
from mars_model.commands import options

SUMMARY = (
    "{requests:,} requests: {prompt_tokens:,} tokens in, {completion_tokens:,} out. "
    "Counted as wrong: {refused:,} refused, {cut_off:,} cut off, {unreadable:,} unreadable."
)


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
@options.scope
@options.prompt
@click.option(
    "--option", multiple=True, callback=_json_pairs, metavar="NAME=JSON", help="Of each request. null drops it."
)
@click.option("--api-key-env", metavar="NAME", help="The variable that holds the key. Only OpenAI gets one unasked.")
@click.option("--allow-cut-off", is_flag=True, help="Score the replies even if most of them are cut off.")
@click.option("--concurrency", default=4, show_default=True, type=click.IntRange(1, 512))
@click.option("--requests-per-minute", "per_minute", type=options.POSITIVE)
@click.option("--timeout", default=120.0, show_default=True, type=options.POSITIVE, help="Seconds in all.")
@click.option("--retries", default=4, show_default=True, type=click.IntRange(0, 50), help="For each request.")
@click.option("--dry-run", is_flag=True, help="Print a prompt and the size of the job, and send nothing.")
@options.predictions
@options.as_json
def llm(base_url: str, model: str, as_json: bool, **given: Any) -> None:
    """Score a language model behind an OpenAI-compatible chat endpoint. It resumes, and needs no torch."""
    from mars_model.llm.asking import score_llm
    from mars_model.llm.endpoint import Endpoint

    prompts = options.prompts_of(given)
    if given["dry_run"]:
        click.echo("\n".join(map(printable, prompts.preview().split("\n"))))
        return
    settings = {name: given[name] for name in ("api_key_env", "timeout", "retries", "per_minute")}
    endpoint = Endpoint(base_url, model, given["option"], **settings)
    scores, counts = score_llm(prompts, endpoint, given["predictions"], given["concurrency"], given["allow_cut_off"])
    prompts.split.print(scores, as_json, job=counts)
    note(SUMMARY.format(**counts))
