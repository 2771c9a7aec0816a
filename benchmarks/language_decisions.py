"""Compare the build's language decisions with plain langdetect on each whole document.

python -m benchmarks.language_decisions LOGS
"""

import sys
import time
from collections import Counter
from pathlib import Path

from langdetect import DetectorFactory, LangDetectException, detect_langs

from mars_corpus.chats import open_chats
from mars_corpus.documents import languages
from mars_corpus.options import BuildOptions


def plain(texts: list[str]) -> str | None:
    try:
        return next(
            (
                guess.lang
                for guess in detect_langs(languages.NOISE.sub(" ", " ".join(texts)))
                if guess.prob > languages.CERTAINTY
            ),
            None,
        )
    except LangDetectException:
        return None


def main(logs: Path) -> None:
    seconds, outcomes = Counter(), Counter()
    DetectorFactory.seed = 0
    with open_chats(logs, BuildOptions(min_addressed=1)) as chats:
        documents = [one for one in chats.documents() if sum(bool(said.addressee) for said in one.messages) >= 10]
    for document in documents:
        texts = [message.text for message in document.messages if not message.bot]
        found = []
        for detect in (plain, languages.detect):
            start = time.perf_counter()
            found.append(detect(texts))
            seconds[detect.__name__] += time.perf_counter() - start
        outcomes["same" if found[0] == found[1] else "different"] += 1
        if found[0] != found[1] or not found[1]:
            print(f"{document.name}: plain {found[0]}, ours {found[1]}")
    print(
        dict(outcomes), f"ours is {seconds['plain'] / seconds['detect']:.1f} times as fast ({seconds['detect']:.2f} s)"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
