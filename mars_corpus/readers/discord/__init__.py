"""DiscordChatExporter's HTML, JSON and CSV, whole or in numbered parts."""

from collections.abc import Iterator

from mars_corpus.messages import Log
from mars_corpus.readers import markup
from mars_corpus.readers.discord import csv_export, html_export, json_export
from mars_corpus.readers.logfile import LogFile, Reader


def recognises(file: LogFile) -> bool:
    return json_export.recognises(file) or html_export.recognises(file) or csv_export.recognises(file)


def read(file: LogFile) -> Iterator[Log]:
    if markup.is_page(file):
        return html_export.read(file)
    return json_export.read(file) if file.head.lstrip().startswith("{") else csv_export.read(file)


DISCORD = Reader("discord", recognises, read, shares_files=True)
