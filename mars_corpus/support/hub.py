"""Talking to the Hugging Face Hub, with its failures put in plain words."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from huggingface_hub import (
    get_token,
    snapshot_download,
)
from huggingface_hub.utils import tqdm

from mars_corpus.errors import MarsError

LONGEST_REASON = 200


class _SlowOnly(tqdm):
    """A progress bar that stays away when everything is in the cache."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs | {"delay": 2})


@contextmanager
def hub_errors(action: str, remedy: str) -> Iterator[None]:
    """Turn whatever the Hub's client raises into one line. It wraps failures in several built-in kinds of error."""
    try:
        yield
    except Exception as error:
        if not isinstance(error, OSError | ValueError | RuntimeError) and not type(error).__module__.startswith("http"):
            raise
        raise MarsError(f"Could not {action}: {_reason(error)}. {remedy}") from error


def _reason(error: BaseException) -> str:
    """The server's own words, if the error or one behind it has them."""
    cause: BaseException | None = error
    while cause and getattr(cause, "response", None) is None:
        cause = cause.__cause__ or cause.__context__
    if not cause:
        return _one_line(str(error).partition("\n\n")[0])
    response = getattr(cause, "response")  # noqa: B009
    try:
        body = response.json()
        errors = body.get("error") or [entry["message"] for entry in body["errors"]]
        said = errors if isinstance(errors, str) else "; ".join(map(str, errors))
    except Exception:  # a web page, or a body that was never read
        title = re.search(r"<(?:title|h1)>([^<]+)", getattr(response, "_content", b"").decode(errors="replace"))
        said = title[1] if title else ""
    said = _one_line(said or response.headers.get("X-Error-Message", ""))
    return f"the Hub answered {response.status_code}" + (f" ({said})" if said else "")


def _one_line(text: str) -> str:
    return " ".join(text.split())[:LONGEST_REASON].rstrip(". ")


def download(name: str, kind: str, patterns: Sequence[str], remedy: str, revision: str | None = None) -> Path:
    """The cached folder of a Hub repository (`kind` is dataset or model), with the files that match `patterns`."""
    with hub_errors(f"download {name}", remedy):
        return Path(
            snapshot_download(
                name, repo_type=kind, revision=revision, allow_patterns=list(patterns), tqdm_class=_SlowOnly
            )
        )


def require_token() -> None:
    if not get_token():
        raise MarsError("Uploading needs a Hugging Face token. Run `hf auth login`, or set HF_TOKEN.")
