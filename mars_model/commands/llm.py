import json
from typing import TYPE_CHECKING, Any

import click

from mars_corpus.commands.reading import build_options, reading_options
from mars_corpus.support.console import note, printable
from mars_model.commands import options
from mars_model.commands.threads_model import complete

if TYPE_CHECKING:
    from mars_model.llm.questions import Questions

SUMMARY = (
    "{requests:,} requests: {prompt_tokens:,} tokens in, {completion_tokens:,} out. "
    "Of the replies, {refused:,} were refused, {cut_off:,} cut off and {unreadable:,} unreadable."
)
READING = ("format", "columns", "date_order", "encoding", "include_private", "source")
OF_ADDRESSEE = ("complete", "threads_model", "allow_seen")
NOT_FOR = {
    "select": (*READING, *OF_ADDRESSEE),
    "generate": ("candidates", *READING, *OF_ADDRESSEE),
    "addressee": ("candidates", "shots", "neutral_names"),
}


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
@click.option(
    "--task",
    type=click.Choice(list(NOT_FOR)),
    default="select",
    show_default=True,
    help="Choose the addressee and the response, write the reply, or say whom a message is for.",
)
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
@click.option("--threads-model", metavar="MODEL", help="To compare with, in --task addressee. [default: the package's]")
@options.allow_seen
@complete
@reading_options
@options.as_json
def llm(base_url: str, model: str, task: str, as_json: bool, **given: Any) -> None:
    """Score a language model behind an OpenAI-compatible chat endpoint. It resumes, and needs no torch.

    With --task addressee, --dataset may also be annotated files or logs, which the last options say how to read.
    """
    from mars_model.llm.asking import score_llm
    from mars_model.llm.endpoint import Endpoint

    options.refuse_given(NOT_FOR[task], f"--task {task}")
    prompts = _addressee_prompts(given) if task == "addressee" else options.prompts_of(given, task)
    if given["dry_run"]:
        click.echo("\n".join(map(printable, prompts.preview().split("\n"))))
        return
    settings = {name: given[name] for name in ("api_key_env", "timeout", "retries", "per_minute")}
    endpoint = Endpoint(base_url, model, given["option"], **settings)
    scores, counts = score_llm(prompts, endpoint, given["predictions"], given["concurrency"], given["allow_cut_off"])
    prompts.print(scores, as_json, job=counts)
    note(SUMMARY.format(**counts))


def _addressee_prompts(given: dict[str, Any]) -> "Questions":
    from mars_model.threads.addressees import AddresseePrompts

    chosen = {name: given[name] for name in ("languages", "split", "subset", "context", "template", *OF_ADDRESSEE)}
    reading = build_options({name: given[name] for name in READING})
    return AddresseePrompts(given["dataset"], options=reading, **chosen)
