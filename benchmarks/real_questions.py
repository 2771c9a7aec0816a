"""Cases for paraphrases.py from real chats: a question, and its reply among four replies to other questions.

python -m benchmarks.real_questions replies/test > cases.jsonl

In a table without recorded replies, the next message counts as the reply. The two may share words.
"""

import json
import random
import sys
from pathlib import Path

from mars_corpus.options import BuildOptions
from mars_model.threads.questions import has_question_mark
from mars_model.threads.sources import read_labelled

MOST_CASES, CANDIDATES, FEWEST_BYTES = 300, 5, 24


def answered_questions(table):
    for chat in read_labelled(table, BuildOptions()):
        for message, reply in chat.exchanges():
            if has_question_mark(message.text) and len(reply.text.encode()) >= FEWEST_BYTES:
                yield reply.text, message.text


random.seed(0)
for table in sorted(Path(sys.argv[1]).glob("*.jsonl")):
    questions = dict(answered_questions(table))
    for reply in random.sample(list(questions), min(len(questions), MOST_CASES)):
        responses = random.sample([other for other in questions if questions[other] != questions[reply]], CANDIDATES)
        responses[answer := random.randrange(CANDIDATES)] = reply
        case = {"context": [{"speaker": "ann", "text": questions[reply]}], "speaker": "bob", "responses": responses}
        print(json.dumps({"language": table.stem, **case, "answer": answer}))
