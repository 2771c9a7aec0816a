"""Made-up logs, from the demo's model-written sentences."""

import random
import re
from functools import cache
from pathlib import Path

from mars_corpus.build import build
from mars_corpus.documents.sources import DATA
from mars_corpus.options import BuildOptions

CHANNELS = {"en": "#ubuntu", "de": "#ubuntu-de", "it": "#ubuntu-it", "hr": "#ubuntu-hr", "ru": "#ubuntu-ru"}
NICKS = ["ann", "bob", "cyd", "dee", "eli", "fay"]
TOPICS = ["grub", "samba", "xorg", "cups", "lvm", "ssh", "vlc", "apt"]
SPLIT_AT = ("2020-01-05", "2020-01-07")


@cache
def sentences(language):
    text = "".join(path.read_text("utf-8") for path in sorted(DATA.glob(f"demo/*/*/*/{CHANNELS[language]}.txt")))
    return re.findall(r"(?m)^\[.*?> (?:\w+[:,] )?(.*)", text)


def conversation(language="en", length=60, seed=0):
    """(time, speaker, addressee, text). Pairs of people each keep to a topic, so there is something to learn."""
    rng = random.Random(f"{language} {seed}")
    nicks, topics, turns = rng.sample(NICKS, 6), rng.sample(TOPICS, 3), []
    for at in range(length):
        speaker = rng.randrange(6)
        addressee = nicks[speaker ^ 1] if rng.random() < 0.7 else None
        text = f"{topics[speaker // 2]} {rng.choice(sentences(language))} {rng.randrange(1000)}"
        turns.append((f"{10 + at // 60 % 14}:{at % 60:02}", nicks[speaker], addressee, text))
    return turns


def typed(addressee, text):
    return f"{addressee}: {text}" if addressee else text


def site_lines(turns):
    return [f"[{time}] <{speaker}> {typed(addressee, text)}" for time, speaker, addressee, text in turns]


def write(path, content, encoding="utf-8"):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    content = "\n".join(content) + "\n" if isinstance(content, list) else content
    path.write_bytes(content.encode(encoding) if isinstance(content, str) else content)
    return path


def write_day(folder, day=1, language="en", channel=None, extra=(), length=60, seed=None):
    lines = site_lines(conversation(language, length, day if seed is None else seed))
    return write(Path(folder, f"2020/01/{day:02}/{channel or CHANNELS[language]}.txt"), [*lines, *extra])


def write_archive(folder, days=8, languages=("en", "de", "it"), length=60):
    for language in languages:
        for day in range(1, days + 1):
            write_day(folder, day, language, length=length)
    return Path(folder)


def built(logs="logs", out="out", **options):
    return build(logs, out, BuildOptions(**options), workers=1).release


def rows(release, config="en"):
    return [
        row for split in release.splits(config) for table in release.tables(config, split) for row in table.to_pylist()
    ]


def messages(release, language="en"):
    return [message for document in rows(release, f"{language}-corpus") for message in document["messages"]]


def tree(folder, hidden=True):
    """Each file's bytes, by its name within `folder`."""
    files = {path.relative_to(folder).as_posix(): path for path in Path(folder).rglob("*") if path.is_file()}
    return {name: path.read_bytes() for name, path in files.items() if hidden or not re.search(r"(^|/)\.", name)}
