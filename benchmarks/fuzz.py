"""Fuzz the readers and the masks, and look for slow patterns. Needs `pip install atheris`.

python -m benchmarks.fuzz SECONDS
"""

import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import atheris

with atheris.instrument_imports(include=["mars_corpus"]):
    from mars_corpus.chats import open_chats
    from mars_corpus.documents.masks import hinted, mask
    from mars_corpus.errors import MarsError
    from mars_corpus.options import BuildOptions
from tests.support import formats
from tests.support.logs import conversation, tree, write

NAMES = ["#a.txt", "#a.log", "a.log.05Jan2020", "a/2020-01-05.json", "#a/2020-01-05.log", "a.csv"]
STRETCHED = 90_000  # bytes, within the limit for a line
SLOW_SECONDS = 2


def read(name, content):
    path = write(Path(scratch, "read", name), content)
    with suppress(MarsError), open_chats(path, BuildOptions(include_private=True)) as chats:
        for document in chats.documents():
            assert all(message.speaker and message.text for message in document.messages)
    lines = content.decode(errors="replace").split("\n")
    assert {at for at, line in enumerate(lines) if mask(line) != line} <= set(hinted(lines))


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
    for number, writer in enumerate([*formats.WRITERS, formats.whatsapp]):
        writer(f"{scratch}/{number}", turns)
        largest = max(tree(f"{scratch}/{number}").values(), key=len)
        for first in range(len(NAMES)):
            write(f"{scratch}/corpus/{number}-{first}", bytes([first, 128, 1, 0]) + largest)
    atheris.Setup(
        [sys.argv[0], f"{scratch}/corpus", f"-max_total_time={sys.argv[1]}", "-seed=1", "-timeout=30"], attempt
    )
    atheris.Fuzz()
