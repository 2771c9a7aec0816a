"""Telegram Desktop's export, as HTML or JSON, of one chat or of a whole account."""

from collections.abc import Iterator

from mars_corpus.messages import Log
from mars_corpus.readers import markup
from mars_corpus.readers.logfile import LogFile, Reader
from mars_corpus.readers.telegram import html_export, json_export


def recognises(file: LogFile) -> bool:
    return json_export.recognises(file) or html_export.recognises(file)


def read(file: LogFile) -> Iterator[Log]:
    return html_export.read(file) if markup.is_page(file) else json_export.read(file)


TELEGRAM = Reader("telegram", recognises, read, shares_files=True)
