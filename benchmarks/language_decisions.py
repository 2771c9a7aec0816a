"""Compare the build's language decisions with plain langdetect on each whole document.

python -m benchmarks.language_decisions LOGS
"""

import sys
import time
from collections import Counter
from pathlib import Path

from langdetect import DetectorFactory, LangDetectException, detect_langs
from mars_corpus.readers.ubuntu import UBUNTU

from mars_corpus.documents import languages
from mars_corpus.documents.document import make_document
from mars_corpus.documents.sources import Source, source_for
from mars_corpus.readers import LogFile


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
    for path in sorted(logs.rglob("*.txt")):
        document = make_document(next(iter(UBUNTU.read(LogFile(path)))), source_for("ubuntu", Source()), Counter())
        if len(document) - document.addressees.count(None) < 10:
            continue
        texts = [text for by, text in zip(document.speakers, document.texts, strict=True) if by not in document.bots]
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
