"""What the JSON exports share."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from mars_corpus.errors import MarsError
from mars_corpus.readers.base import LogFile


@contextmanager
def parsed(file: LogFile, what: str) -> Iterator[Any]:
    """The file's JSON. Within the block, a missing key or a wrong type is the file's fault."""
    try:
        yield json.loads(file.text)
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        cause = f"no {error}" if isinstance(error, KeyError) else error
        raise MarsError(f"{file.path} is not a sound {what} ({cause}). Export it again, or move it away.") from None
