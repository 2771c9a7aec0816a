"""`for_bot` on real chat: each person with ten or more annotated messages is taken as the bot in turn.

python -m benchmarks.bot_on_irc ANNOTATED_LOGS [MODEL]

The rule says yes if the text holds the bot's name, or if the bot has just answered this speaker.
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np
from sklearn.metrics import precision_recall_fscore_support

from mars_corpus.options import BuildOptions
from mars_model import Threader
from mars_model.threads.scoring import threaded
from mars_model.threads.sources import read_labelled

FEWEST_MESSAGES, RULE_MINUTES = 10, 2


def rule(turns, at, bot):
    turn, before = turns[at], turns[max(at - 2, 0) : at]
    if turn.addressee == bot or bot.lower() in turn.text.lower():
        return True
    return [one.speaker for one in before] == [turn.speaker, bot] and turn.minute - before[1].minute < RULE_MINUTES


def main(logs, *model):
    model, rows, bots = Threader.from_pretrained(*model).model, [], 0
    for chat in (part for whole in read_labelled(Path(logs), BuildOptions()) for part in whole.annotated_parts()):
        counts = Counter(chat.turns[at].speaker for at in chat.parents)
        for bot in (name for name, count in counts.items() if count >= FEWEST_MESSAGES):
            bots += 1
            answers = threaded(model, chat, [turn._replace(bot=bot) for turn in chat.turns]).answers
            rows += [
                (bot in people, answers[at].is_for(bot), rule(chat.turns, at, bot))
                for at, people in chat.addressees.items()
                if chat.turns[at].speaker != bot
            ]
    truths, *systems = np.transpose(rows)
    print(f"{bots} people as the bot, with {truths.sum():,} messages for them")
    for name, said in zip(("model", "rule"), systems, strict=True):
        precision, recall, f1, _ = precision_recall_fscore_support(truths, said, average="binary")
        print(f"{name}: precision {100 * precision:.1f}, recall {100 * recall:.1f}, F1 {100 * f1:.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
