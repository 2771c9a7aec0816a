"""A floor under the accuracy of each model in the package, on model-written chat that neither was trained on."""

import json

from mars_corpus.documents.sources import DATA
from mars_model import Selector, Threader
from tests.support.commands import succeeds
from tests.support.logs import built

# Model-written and model-labelled: the speaker, the message that each one replies to, and the text.
CHAT = [
    ("mira", None, "hi all, my laptop screen stays black after suspend, any ideas?"),
    ("oskar", 0, "mira: which graphics card do you have?"),
    ("tove", None, "how can I make a backup of my home folder every night?"),
    ("mira", 1, "an nvidia card, with the driver from the repos"),
    ("ravi", 2, "rsync and a cron job will do for a nightly backup"),
    ("oskar", 3, "try the newer nvidia driver, the old one breaks suspend"),
    ("tove", 4, "never used cron, where do I put the job?"),
    ("ravi", 6, "run crontab -e and add one line"),
    ("lena", None, "does anyone know why apt says a package is held back?"),
    ("mira", 5, "ok, installing the driver now"),
    ("tove", 7, "crontab asks me to choose an editor"),
    ("ravi", 10, "nano is the easiest editor"),
    ("jonas", 8, "lena: it needs new dependencies, use apt full-upgrade"),
    ("lena", 12, "is full-upgrade safe?"),
    ("jonas", 13, "yes, but read what it wants to remove first"),
    ("mira", 9, "oskar: suspend works now, thank you!"),
    ("oskar", 15, "you're welcome"),
    ("paulo", None, "hello, I have no sound over hdmi since yesterday"),
    ("lena", 14, "it wants to remove nothing, great"),
    ("ravi", 17, "paulo: is hdmi chosen as the output in the sound settings?"),
    ("paulo", 19, "no, it only lists the speakers"),
    ("tove", 11, "the backup job is in, thanks ravi"),
    ("ravi", 20, "unplug the hdmi cable and plug it in again"),
    ("paulo", 22, "now it shows up"),
]


def test_the_threads_model_finds_most_links():
    room = Threader.from_pretrained().room()
    answers = [room.add({"speaker": speaker, "text": text}) for speaker, _, text in CHAT]
    assert sum(answer["reply_to"] == parent for answer, (_, parent, _) in zip(answers, CHAT, strict=True)) >= 20


def test_the_threads_model_finds_hidden_addressees_in_several_languages():
    demo = built(DATA / "demo", split=(0, 0, 100)).folder
    rows = json.loads(succeeds("mars-model", "score-threads", demo, "--json"))["hidden"]
    assert len(rows) >= 3
    assert sum(row["model"] * row["messages"] for row in rows) / sum(row["messages"] for row in rows) >= 70


def test_the_selector_finds_most_addressees_and_responses():
    """Each reply to someone else is offered with three replies from elsewhere in the chat."""
    replies = [at for at, (by, parent, _) in enumerate(CHAT) if parent is not None and CHAT[parent][0] != by]
    texts = [CHAT[at][2].split(": ")[-1] for at in replies]
    context, selector = [{"speaker": speaker, "text": text} for speaker, _, text in CHAT], Selector.from_pretrained()
    addressees = responses = 0
    for number, at in enumerate(replies):
        speaker, parent, _ = CHAT[at]
        offered = [texts[(number + step) % len(texts)] for step in (2, 5, 7, 0)]
        prediction = selector.predict({"context": context[:at], "speaker": speaker, "responses": offered})
        addressees += prediction["addressee"] == CHAT[parent][0]
        responses += prediction["response"] == texts[number]
    assert len(replies) == 19
    assert addressees >= 13
    assert responses >= 8
