"""Talking to the Hugging Face Hub, with its failures put in plain words."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from huggingface_hub import snapshot_download
from huggingface_hub.errors import HFValidationError

from mars_corpus.errors import MarsError


@contextmanager
def hub_errors(action: str, remedy: str) -> Iterator[None]:
    """Turn whatever the Hub's client raises, its HTTP library's errors included, into one line."""
    try:
        yield
    except Exception as error:
        if not isinstance(error, OSError | HFValidationError) and not type(error).__module__.startswith("http"):
            raise
        status = getattr(getattr(error, "response", None), "status_code", None)
        cause = f"the Hub answered {status}" if status else str(error).partition("\n")[0].rstrip(". ")
        raise MarsError(f"Could not {action}: {cause}. {remedy}") from error


def download(name: str, kind: str, patterns: Sequence[str], remedy: str, revision: str | None = None) -> Path:
    """The cached folder of a Hub repository (`kind` is dataset or model), with the files that match `patterns`."""
    with hub_errors(f"download {name}", remedy):
        return Path(snapshot_download(name, repo_type=kind, revision=revision, allow_patterns=list(patterns)))
