"""Makes tiny stored samples with a released version, and records the answers that it gave.

PYTHONPATH=CHECKOUT python -P make_samples.py FOLDER

0.1.0.tar.xz is from d7968d1, and 0.2.0.tar.xz from e673ed7. It uses those versions' names, and writes FOLDER.tar.xz.
"""

import json
import os
import shutil
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from unittest.mock import patch

import torch

from mars_corpus.build import build
from mars_corpus.crawl.crawler import crawl
from mars_corpus.options import BuildOptions
from mars_corpus.version import __version__
from mars_model import Selector
from mars_model.training import train
from tests.support.logs import write
from tests.support.site import Site

WORDS = ["it is", "Is it", "is on", "it on?", "on it"]
NICKS = ["ann", "bob", "cyd"]
CHAT = [
    {"speaker": "ann", "text": "Is it gone!", "time": "10:00"},
    {"speaker": "bob", "text": "ann: which disk?", "time": "10:02"},
    {"speaker": "cyd", "text": "is the wifi on, bob", "time": "10:09"},
    {"speaker": "bob", "text": "the card is on", "time": "10:09"},
]
ASKED = {"context": CHAT, "speaker": "ann", "responses": ["it is new", "On it, cyd", "which wifi?"]}


def repeating(make):
    """Large tables start as a few rows over and over, so that they can be compressed."""

    def made(*given, **options):
        table = make(*given, **options)
        if table.ndim == 2 and len(table) > 1_000:
            table.data = table.data[torch.arange(len(table)) % 7]
        return table

    return made


def save_and_stop(save, *arguments):
    save(*arguments)
    raise KeyboardInterrupt


folder = Path(sys.argv[1]).resolve()
folder.mkdir()
os.chdir(folder)
torch.nn.init.normal_, torch.randn = repeating(torch.nn.init.normal_), repeating(torch.randn)
for day in (1, 2):
    said = [(NICKS[at % 3], NICKS[(at + 2) % 3], f"{WORDS[at % 5]} {WORDS[(at // 5 + day) % 5]}") for at in range(24)]
    lines = [f"[10:{at:02}] <{by}> {to}: {text}" for at, (by, to, text) in enumerate(said)]
    write(f"site/2020/01/0{day}/#ubuntu.txt", lines)
with Site("site") as site:
    crawl([2020], base_url=site.url, delay=0)
build("logs", "release", BuildOptions(split_at=("2020-01-02", "2020-01-03")), workers=1)
write("words.vec", ["it 1 0 0", "on 0 1 0", "is 0 0 1", "wifi 1 1 0"])

answers = {"asked": ASKED}
training = partial(train, "release", embeddings=["words.vec"], max_epochs=2, batch_size=8, learning_rate=0.02)
for model, architecture in (("ranker", {"width": 8}), ("dynamic", {"state": 4})):
    answers[model] = Selector.from_pretrained(training(model, model=model, architecture=architecture)).predict(ASKED)

if __version__ != "0.1.0":
    from mars_model import Threader
    from mars_model.threads import training as threads
    from mars_model.training import recipes

    with patch.object(recipes, "save_checkpoint", partial(save_and_stop, recipes.save_checkpoint)):
        for model, architecture in (("ranker", {"width": 8}), ("dynamic", {"state": 4})):
            with suppress(KeyboardInterrupt):
                training(f"unfinished-{model}", model=model, architecture=architecture)
    threads.Config = partial(threads.Config, width=8, hidden=8, gathered=4, bag=4)
    room = Threader.from_pretrained(
        threads.train_threads(["release"], "threads", from_scratch=True, max_epochs=9)
    ).room()
    answers["threads"] = [room.add(message) for message in CHAT]

write("answers.json", json.dumps(answers))
shutil.make_archive(str(folder), "xztar", folder)
