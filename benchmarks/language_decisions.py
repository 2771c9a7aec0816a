"""What the build's own copy of langdetect's arithmetic gains, and what reading only an excerpt gains and changes.

python -m benchmarks.language_decisions LOGS
"""

import sys
import time
from collections.abc import Callable, Collection
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
from langdetect import DetectorFactory, LangDetectException
from langdetect.detector_factory import PROFILES_DIRECTORY

from mars_corpus.chats import open_chats
from mars_corpus.documents import detector, languages
from mars_corpus.options import BuildOptions

Detect = Callable[[list[str]], str | None]


@cache
def library() -> DetectorFactory:
    factory = DetectorFactory()
    factory.load_json_profile(
        [Path(PROFILES_DIRECTORY, name).read_text("utf-8") for name in detector.known_languages()]
    )
    factory.set_seed(detector.SEED)
    return factory


def library_probabilities(text: str, possible: Collection[str] = ()) -> np.ndarray | None:
    """`detector.probabilities`, by langdetect itself."""
    plain = library().create()
    if possible:
        plain.set_prior_map(dict.fromkeys(possible, 1))
    plain.append(text + " ")
    try:
        plain.get_probabilities()
    except LangDetectException:
        return None
    return np.array(plain.langprob)


def our_decision(texts: list[str]) -> str | None:
    detected = languages.detect(texts)
    return detected.language if detected.is_sure else None


def library_on_the_excerpt(texts: list[str]) -> str | None:
    with patch.object(languages, "probabilities", library_probabilities):
        return our_decision(texts)


def library_on_the_whole(texts: list[str]) -> str | None:
    found = library_probabilities(languages.NOISE.sub(" ", " ".join(texts)))
    is_sure = found is not None and found.max() > languages.CERTAINTY
    return detector.known_languages()[found.argmax()] if is_sure else None


def timed(detect: Detect, documents: list[list[str]]) -> tuple[list[str | None], float]:
    """The decisions and the seconds of processor time, once the profiles are loaded."""
    start = time.process_time()
    return list(map(detect, documents)), time.process_time() - start


def main(logs: Path) -> None:
    with open_chats(logs, BuildOptions(min_addressed=1)) as chats:
        documents = [one.turns for one in chats.documents() if sum(bool(said.addressee) for said in one.messages) >= 10]
    detector.profiles()
    library()
    ours, our_seconds = timed(our_decision, documents)
    print(f"ours: {our_seconds:.2f} s for {len(documents):,} documents")
    for name, detect in (("the same excerpts", library_on_the_excerpt), ("whole documents", library_on_the_whole)):
        theirs, seconds = timed(detect, documents)
        different = sum(one != other for one, other in zip(ours, theirs, strict=True))
        print(f"langdetect on {name}: {seconds:.2f} s, {seconds / our_seconds:.1f} times as long; {different} differ")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
