"""One OpenAI-compatible chat endpoint: what is sent, when it is sent again, and what the server's answer means."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import anyio
import openai
import tenacity
import urllib3

from mars_corpus.errors import MarsError
from mars_corpus.support.console import note
from mars_model.llm.keys import key_for
from mars_model.llm.questions import MAX_TOKENS, Messages

DEFAULT_OPTIONS = {"temperature": 0, "max_tokens": MAX_TOKENS}
REASONING_TOKENS = 16_000  # a reasoning model's thoughts count towards the length of its reply
LONGEST_REASON = 300  # characters
LONGEST_PAUSE = 3_600  # seconds
UNSUPPORTED = re.compile(r"unsupported|not support", re.IGNORECASE)
MODERATED = re.compile(
    r"invalid_prompt|content.(filter|policy|management)|moderat|flagged|inappropriate", re.IGNORECASE
)
ENDINGS = {"content_filter": "refusal", "length": "length", "model_length": "length"}
TRY_AGAIN = "Check --base-url and that the server runs, or see --timeout and --concurrency."
SHORTEN = "If the prompt is too long, lower --context or --shots, or give the server a larger context window."
REMEDIES = {  # for answers that every other request would get too
    401: "Name the variable that holds its key, as in --api-key-env OPENAI_API_KEY.",
    402: "Add credit to the account, and run the same command again.",
    403: "Check that the key may use this model.",
    404: "Check --model, and --base-url, which mostly ends in /v1.",
}


class Reply(NamedTuple):
    text: str
    ending: str  # stop, length or refusal
    prompt_tokens: int = 0
    completion_tokens: int = 0
    options: Mapping[str, Any] | None = None  # where the request's differed from DEFAULT_OPTIONS


class RequestFailed(Exception):
    """There is no reply, so there is nothing to score."""

    def __init__(self, reason: str, remedy: str = TRY_AGAIN) -> None:
        super().__init__(f"{reason}. {remedy}")


class TransientFailure(RequestFailed):
    """Another try may succeed."""


class Endpoint:
    def __init__(
        self,
        base_url: str,
        model: str,
        options: Mapping[str, Any] | None = None,
        *,
        api_key_env: str | None = None,
        timeout: float = 120,
        retries: int = 4,
        per_minute: float | None = None,
    ) -> None:
        """`options` go into each request. One that is None takes a default away."""
        self.base_url, self.model, self.timeout, self.retries = base_url, model, timeout, retries
        self._key = key_for(base_url, api_key_env)
        self._given = dict(options or {})
        self._changes = dict(self._given)
        if self._given.get("max_completion_tokens"):
            self._changes.setdefault("max_tokens", None)
        self.options = _with_defaults(self._changes)  # as asked for, whatever the server turns out to accept
        self._spacing = 60 / per_minute if per_minute else 0
        self._next_start = 0.0

    async def __aenter__(self) -> "Endpoint":
        self._client = openai.AsyncOpenAI(
            base_url=self.base_url,
            api_key=self._key or "unused",
            timeout=None,
            max_retries=0,
            http_client=openai.DefaultAsyncHttpxClient(follow_redirects=False),
        )
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.close()

    async def ask(self, messages: Messages) -> Reply:
        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception_type(TransientFailure),
            stop=tenacity.stop_after_attempt(1 + self.retries),
            wait=tenacity.wait_random_exponential(0.5, max=30),
            reraise=True,
        )
        return await retrying(self._ask_once, messages)

    async def _ask_once(self, messages: Messages) -> Reply:
        while (wait := self._next_start - time.monotonic()) > 0:
            await anyio.sleep(wait)
        self._next_start = time.monotonic() + self._spacing
        changes = dict(self._changes)
        # Without a key of ours, nothing that the client finds in the environment may go out.
        withheld = () if self._key else ("Authorization", "OpenAI-Organization", "OpenAI-Project")
        try:
            with anyio.fail_after(self.timeout):
                completion = await self._client.chat.completions.create(
                    model=self.model,
                    messages=messages,  # type: ignore[arg-type]
                    extra_body=_with_defaults(changes),
                    extra_headers=dict.fromkeys(withheld, openai.Omit()),
                )
        except TimeoutError:
            raise TransientFailure(f"no whole reply came within {self.timeout:g} seconds") from None
        except openai.APIStatusError as error:
            if self._adapt(error, _with_defaults(changes)):
                return await self._ask_once(messages)
            if error.status_code == 400 and MODERATED.search(str(error.body)):
                return Reply("", "refusal", options=changes)
            raise self._failure(error) from None
        except (openai.APIError, ValueError) as error:
            raise TransientFailure(self._reason(error)) from None
        return _reply_in(completion)._replace(options=changes)

    def _adapt(self, error: openai.APIStatusError, sent: Mapping[str, Any]) -> bool:
        """Changes the option that the model does not support, if we may. Returns whether to ask again."""
        said = str(error.body)
        if error.status_code != 400 or not UNSUPPORTED.search(said):
            return False
        refused = error.param or next((name for name in sent if name in said), None)  # some proxies drop `param`
        if refused not in sent:
            return False
        if refused == "max_tokens" and "max_completion_tokens" not in sent:
            change = {"max_tokens": None, "max_completion_tokens": self._given.get("max_tokens", REASONING_TOKENS)}
        elif refused in DEFAULT_OPTIONS and refused not in self._given:
            change = {refused: None}
        else:
            raise MarsError(f"{self.model} refuses --option {refused} ({self._reason(error)}). Change or remove it.")
        if self._changes | change != self._changes:
            self._changes |= change
            note(f"{self.model} refuses {refused}={sent[refused]}. The options are {_with_defaults(self._changes)}.")
        return True

    def _failure(self, error: openai.APIStatusError) -> Exception:
        status = error.status_code
        reason = f"the server answered {status} ({self._reason(error)})"
        remedy = REMEDIES.get(402 if "insufficient_quota" in (error.code, error.type) else status)
        if remedy:
            return MarsError(f"Could not ask {self.model}: {reason}. {remedy}")
        if status in (408, 409, 429) or status >= 500:
            self._pause(_retry_after(error.response.headers))
            return TransientFailure(reason)
        return RequestFailed(reason, f"{SHORTEN} Otherwise see --option." if status in (400, 413, 422) else TRY_AGAIN)

    def _pause(self, seconds: float) -> None:
        """It holds for all requests."""
        if seconds > LONGEST_PAUSE:
            raise MarsError(f"The server asks us to wait {seconds:,.0f} seconds. Run the same command again then.")
        end = time.monotonic() + seconds
        if seconds >= 1 and end > self._next_start + 0.5:
            note(f"The server asks for a pause, so we wait {seconds:,.0f} seconds.")
        self._next_start = max(self._next_start, end)

    def _reason(self, error: Exception) -> str:
        body = getattr(error, "body", None)
        said = " ".join(str(body.get("message", body) if isinstance(body, dict) else error).split())
        return (said.replace(self._key, "<key>") if self._key else said)[:LONGEST_REASON].rstrip(".")


def _with_defaults(changes: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in {**DEFAULT_OPTIONS, **changes}.items() if value is not None}


def _retry_after(headers: Mapping[str, str]) -> float:
    """In seconds. Servers give milliseconds, seconds or a date."""
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, urllib3.exceptions.InvalidHeader):
        return urllib3.Retry().parse_retry_after(headers["retry-after"])
    return 0


def _reply_in(completion: Any) -> Reply:
    try:
        choice = completion.choices[0]
        text = choice.message.content or ""
        if not isinstance(text, str):  # Mistral sends chunks, and its thoughts as chunks of another type
            text = "".join(chunk["text"] for chunk in text if chunk["type"] == "text")
        ending = "refusal" if choice.message.refusal else ENDINGS.get(choice.finish_reason, "stop")
        read, written = (int(getattr(completion.usage, f"{kind}_tokens", 0) or 0) for kind in ("prompt", "completion"))
    except (AttributeError, LookupError, TypeError, ValueError):
        raise TransientFailure("the server's answer is no chat completion") from None
    is_empty = ending == "stop" and not choice.finish_reason and not text.strip()
    if is_empty or choice.finish_reason in ("error", "abort"):
        raise TransientFailure("the server broke its reply off")
    return Reply(text, ending, read, written)
