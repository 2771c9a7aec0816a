"""Fuzz the readers and the masks, and look for slow patterns. Needs `pip install atheris`.

python -m benchmarks.fuzz SECONDS
"""

import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import atheris

with atheris.instrument_imports(include=["mars_corpus"]):
    from mars_corpus.documents import people
    from mars_corpus.documents.document import make_document
    from mars_corpus.documents.masks import mask, mask_all
    from mars_corpus.documents.sources import Source, source_for
    from mars_corpus.errors import MarsError
    from mars_corpus.readers import LogFile, choose_reader
from tests.support import formats
from tests.support.logs import conversation, write

NAMES = ["#a.txt", "#a.log", "a.log.05Jan2020", "a/2020-01-05.json", "#a/2020-01-05.log"]
STRETCHED = 90_000  # bytes, within the limit for a line
SLOW_SECONDS = 2


def read(name, content):
    file = LogFile(Path(scratch, name), include_private=True)
    file.raw = content
    with suppress(MarsError):
        for log in reader.read(file) if (reader := choose_reader(file)) else ():
            document = make_document(log, source_for("ubuntu", Source()), Counter())
            assert mask_all(document.texts) == list(map(mask, document.texts))
            people.pseudonymize(people.exclude(people.mask_document(document), ["ann"]))


def attempt(data):
    """The first byte picks the file's name. For one input in 256, a few bytes are also repeated to fill a line."""
    if len(data) > 4:
        name, content = NAMES[data[0] % len(NAMES)], data[4:]
        read(name, content)
        if sum(data) % 256 == 0:
            at = data[1] * len(content) // 256
            piece = content[at : at + data[2] % 8 + 1].replace(b"\n", b" ")
            start = time.process_time()
            read(name, content[:at] + piece * (STRETCHED // len(piece)) + content[at:])
            assert time.process_time() - start < SLOW_SECONDS, f"slow on repeated {piece!r}"


with TemporaryDirectory() as scratch:
    turns = [
        *conversation(length=3),
        ("11:00", "ann", "bob", "a@b.org 93.184.216.34 2606:4700::1 /msg nickserv identify x1"),
    ]
    for number, writer in enumerate(formats.WRITERS):
        path = writer(f"{scratch}/{number}", turns)
        path = next(path.glob("lab/*"), path / "result.json") if path.is_dir() else path
        for first in range(len(NAMES)):
            write(f"{scratch}/corpus/{number}-{first}", bytes([first, 128, 1, 0]) + path.read_bytes())
    atheris.Setup(
        [sys.argv[0], f"{scratch}/corpus", f"-max_total_time={sys.argv[1]}", "-seed=1", "-timeout=30"], attempt
    )
    atheris.Fuzz()
