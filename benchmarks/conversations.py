"""How far `answered` and `question` can be trusted.

python -m benchmarks.conversations irc-links/test replies/test

openings.tsv has 100 openings of threads from each of three tables, drawn at random and model-labelled: the table, the
ids of the opening's messages, and 1 if it asks for information or help.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from mars_corpus.chats import open_chats
from mars_corpus.options import BuildOptions
from mars_model.threads.logs import read_conversations
from mars_model.threads.questions import QUESTION_MARK, has_question_mark, package_model
from mars_model.threads.sources import read_labelled


def show(what, true, said):
    true, said = np.array(true), np.array(said)
    right = np.sum(true & said)
    print(
        f"{what}: {true.sum()} of {len(true):,} are true. Precision {right / max(said.sum(), 1):.1%}, "
        f"recall {right / true.sum():.1%}, accuracy {np.mean(true == said):.1%}"
    )


def lone_threads(folder):
    """For each annotated message: whether it starts a thread that nobody else joins, by them and by us, and asks."""
    for chat in read_labelled(folder, BuildOptions()):
        people = defaultdict(set)
        for thread, turn in zip(chat.threads, chat.turns, strict=True):
            people[thread].add(turn.speaker)
        threads = read_conversations(folder / f"{chat.name}.raw.txt", BuildOptions(include_private=True))
        ours = {thread["messages"][0]["line"] for thread in threads if not thread["answered"]}
        asks = package_model().asks([turn.ends for turn in chat.turns])
        for at, parents in chat.parents.items():
            yield parents == [at] and len(people[chat.threads[at]]) == 1, chat.lines[at] in ours, asks[at]


def openings(folder):
    """By table: the texts of each opening, and its label."""
    rows = [line.split("\t") for line in Path(__file__).with_name("openings.tsv").read_text().splitlines()]
    for table in dict.fromkeys(row[0] for row in rows):
        with open_chats(folder / f"{table}.jsonl", for_own_use=True) as chats:
            texts = {one.origin.id: one.text for channel in chats.formats for one, _ in chats.as_typed(channel)}
        yield table, [([texts[id] for id in ids.split()], label == "1") for name, ids, label in rows if name == table]


true, said, asks = np.array(list(lone_threads(Path(sys.argv[1])))).T
show("Starts a thread that nobody else joins", true, said)
show("The same, of the messages that ask", true[asks], said[asks])

tables, model = dict(openings(Path(sys.argv[2]))), package_model()
rules = {
    "`question`": lambda texts: any(model.asks(texts)),
    "a question mark alone": lambda texts: any(map(has_question_mark, texts)),
    "`question`, with the marks removed": lambda texts: any(model.asks([QUESTION_MARK.sub("", one) for one in texts])),
}
for name, labelled in (tables | {"all": [one for some in tables.values() for one in some]}).items():
    for rule, judge in rules.items():
        show(f"{name}, {rule}", [label for _, label in labelled], [judge(texts) for texts, _ in labelled])
