"""The replies so far, one JSON line each, so that a killed run never pays for one twice."""

import json
from contextlib import suppress
from pathlib import Path

from mars_corpus.support.files import check_replaceable
from mars_model.llm.endpoint import Reply


class Journal:
    """A reply is known by a digest of its request."""

    def __init__(self, path: Path) -> None:
        check_replaceable(path, '{"request": ', "a list of replies")
        self.path = path
        self.replies: dict[str, Reply] = {}
        stored = path.read_bytes() if path.exists() else b""
        for line in stored.splitlines():
            with suppress(ValueError, KeyError, TypeError):  # a kill can cut the last line short
                record = json.loads(line)
                self.replies[record["request"]] = Reply(
                    **{name: record[name] for name in Reply._fields if name in record}
                )
        self._line_end = "" if stored.endswith(b"\n") or not stored else "\n"

    def add(self, request: str, sample: str, candidates: int, reply: Reply) -> None:
        record = {"request": request, "id": sample, "candidates": candidates, **reply._asdict()}
        with self.path.open("a", encoding="ascii") as file:
            file.write(f"{self._line_end}{json.dumps(record)}\n")
            self.replies[request], self._line_end = reply, ""
