"""One OpenAI-compatible chat endpoint. Its client retries, and heeds Retry-After."""

import threading
import time
from collections.abc import Mapping
from typing import Any, NamedTuple

import openai

from mars_corpus.errors import MarsError

DEFAULT_OPTIONS = {"temperature": 0, "max_tokens": 512}
LONGEST_REASON = 200
REMEDIES = {  # for answers that every other request would get too
    401: "Put its key into OPENAI_API_KEY, or name another variable with --api-key-env.",
    403: "Check that the key may use this model.",
    404: "Check --model, and --base-url, which mostly ends in /v1.",
}


class Reply(NamedTuple):
    text: str
    ending: str  # stop, length or refusal
    prompt_tokens: int
    completion_tokens: int


class RequestFailed(Exception):
    """There is no reply, so there is nothing to score."""


class Endpoint:
    """Safe to share between threads."""

    def __init__(
        self,
        base_url: str,
        model: str,
        key: str | None = None,
        options: Mapping[str, Any] | None = None,
        *,
        timeout: float = 120,
        retries: int = 5,
        per_minute: float | None = None,
    ) -> None:
        """`options` go into each request. One that is None takes a default away."""
        if not base_url.startswith(("http://", "https://")):
            raise MarsError("--base-url must start with http:// or https://, as in http://localhost:8000/v1.")
        self.base_url, self.model, self._key = base_url, model, (key or "").strip()
        if not self._key.isascii() or not self._key.isprintable():
            raise MarsError("The API key holds characters that no key has. Copy it again.")
        self.options = {
            name: value for name, value in {**DEFAULT_OPTIONS, **(options or {})}.items() if value is not None
        }
        self._client = openai.OpenAI(
            base_url=base_url, api_key=self._key or "none", timeout=timeout, max_retries=retries
        )
        self._pause = 60 / per_minute if per_minute else 0
        self._turn, self._next_start = threading.Lock(), 0.0

    def ask(self, messages: Any) -> Reply:
        self._wait_for_turn()
        try:
            completion = self._client.chat.completions.create(
                model=self.model, messages=messages, extra_body=self.options
            )
        except openai.APIStatusError as error:
            if error.code == "content_filter":
                return Reply("", "refusal", 0, 0)
            reason = f"the server answered {error.status_code} ({self._reason(error)})"
            if error.status_code in REMEDIES:
                raise MarsError(f"Could not ask {self.model}: {reason}. {REMEDIES[error.status_code]}") from None
            raise RequestFailed(reason) from None
        except (openai.APIError, ValueError) as error:
            raise RequestFailed(self._reason(error)) from None
        return _reply_in(completion)

    def _wait_for_turn(self) -> None:
        with self._turn:
            time.sleep(max(self._next_start - time.monotonic(), 0))
            self._next_start = time.monotonic() + self._pause

    def _reason(self, error: Exception) -> str:
        body = getattr(error, "body", None)
        said = " ".join(str(body.get("message", body) if isinstance(body, dict) else error).split())
        return (said.replace(self._key, "<key>") if self._key else said)[:LONGEST_REASON].rstrip(".")


def _reply_in(completion: Any) -> Reply:
    try:
        choice = completion.choices[0]
        is_refusal = choice.finish_reason == "content_filter" or choice.message.refusal
        ending = "refusal" if is_refusal else choice.finish_reason or "stop"
    except (AttributeError, LookupError, TypeError):
        raise RequestFailed("the server's answer is no chat completion") from None
    if ending in ("error", "abort"):
        raise RequestFailed("the server broke its reply off")
    tokens = (getattr(completion.usage, name, None) or 0 for name in ("prompt_tokens", "completion_tokens"))
    return Reply(str(choice.message.content or ""), ending, *tokens)
