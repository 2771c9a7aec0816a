"""Which API key, if any, may go to a server."""

import os
from urllib.parse import SplitResult, urlsplit

from mars_corpus.errors import MarsError
from mars_corpus.support.console import note

OPENAI_HOST, OPENAI_VARIABLE = "api.openai.com", "OPENAI_API_KEY"
THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


def key_for(base_url: str, variable: str | None) -> str | None:
    """The key in `variable`. If none is named, OpenAI's own server gets OpenAI's key, and no other gets any."""
    address = _address(base_url)
    is_openai = address.scheme == "https" and f".{address.hostname}".endswith(f".{OPENAI_HOST}")
    if variable is None and not is_openai:
        return None
    key = os.environ.get(OPENAI_VARIABLE if variable is None else variable, "").strip()
    if not key:
        # The message does not repeat `variable`, since people paste the key itself there.
        holder = OPENAI_VARIABLE if variable is None else "The variable that --api-key-env names"
        raise MarsError(f"{holder} is empty or not set. Check its name, and export the key in it.")
    if not key.isascii() or not key.isprintable():
        raise MarsError("The API key holds characters that no key has. Copy it again.")
    if address.scheme == "http" and address.hostname not in THIS_MACHINE:
        note(f"The key goes to {address.hostname} unencrypted. Use https:// if the server offers it.")
    return key


def _address(base_url: str) -> SplitResult:
    try:
        address = urlsplit(base_url)
        if address.scheme not in ("http", "https") or not address.hostname:
            raise ValueError("it must start with http:// or https:// and a host")
        if address.port == 0 or " " in base_url or not base_url.isprintable():
            raise ValueError("it has a port of 0, a space or an invisible character")
        address.hostname.encode("idna")
    except ValueError as error:
        raise MarsError(f"--base-url is not valid ({error}). It looks like http://localhost:8000/v1.") from None
    return address
