"""The end of a log, for `mars-model predict`."""

from collections import Counter
from pathlib import Path
from typing import Any

from mars_corpus.documents.document import Document, make_document
from mars_corpus.errors import MarsError
from mars_corpus.options import BuildOptions
from mars_corpus.pipeline.inventory import walk
from mars_corpus.readers import LogFile, choose_reader
from mars_corpus.readers.sources import source_for


def latest_messages(logs: Path, options: BuildOptions, channel: str | None = None) -> list[dict[str, Any]]:
    """The messages of a channel's last day, from any file or folder that `build` reads."""
    latest: dict[str, Document] = {}
    for name, _ in walk(logs):
        file = LogFile(logs / name if logs.is_dir() else logs, options.encoding, options.include_private)
        reader, found = choose_reader(file, options.format), False
        for log in reader.read(file) if reader else ():
            if reader and (document := make_document(log, source_for(reader.name, options.source), Counter())):
                found, earlier = True, latest.setdefault(document.channel, document)
                if (document.day or "") >= (earlier.day or ""):
                    latest[document.channel] = document
        file.check_encoding(found)
    if not latest:
        raise MarsError(f"{logs} has no messages in a known format. See --format and --include-private.")

    matching = [name for name in latest if not channel or name.lstrip("#") == channel.lstrip("#")]
    if len(matching) != 1:
        raise MarsError(f"Choose one channel of {logs} with --channel: {', '.join(list(latest)[:20])}.")
    return [message._asdict() for message in latest[matching[0]].messages]
