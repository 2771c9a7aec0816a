"""`--neutral-names`: people become speaker1, speaker2..., wherever a prompt names them."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from mars_corpus.chats import NameFinder, fold, is_everyday_word, name_parts
from mars_corpus.release import Release
from mars_corpus.release.schema import CORPUS_SUFFIX

FIELDS = ("speaker", "addressee", "text")


class NeutralNames:
    """A text may name someone who is not in its context, so this knows the nicks of a language's whole corpus."""

    def __init__(self, release: Release, language: str) -> None:
        present: Counter[str] = Counter()
        for people, _ in _documents(release, language):
            present.update(people)
        names = {name for name in present if not is_everyday_word(name, language)}
        finder, used_when_absent = NameFinder(names), Counter[str]()
        for people, texts in _documents(release, language):
            used_when_absent.update({name for text in texts for name in _names_in(text, finder)} - people)
        # People also call themselves `ubuntu` or `grub`. Such a word is mostly used when nobody of that name is there.
        self._nicks = {name for name in names if used_when_absent[name] <= present[name]}
        self._finder = NameFinder(self._nicks)

    def renamed(self, shown: Mapping[str, Any]) -> dict[str, Any]:
        """The context's people are numbered in order of appearance, and then those whom the texts alone name."""
        people = [name for turn in shown["context"] for name in (turn["speaker"], turn["addressee"]) if name]
        people += [shown["speaker"], *shown["addressee_candidates"]]
        numbers = {name: number for number, name in enumerate(dict.fromkeys(people), 1)}
        owners = {part: name for name in numbers for part in name_parts(name) if part in self._nicks}
        owners |= {fold(name): name for name in numbers}
        texts = [turn["text"] for turn in shown["context"]] + shown["responses"]
        finder = NameFinder({*owners, *(name for text in texts for name in _names_in(text, self._finder))})

        def neutral(name: str | None) -> str | None:
            return name and f"speaker{numbers.setdefault(name, len(numbers) + 1)}"

        def in_text(text: str) -> str:
            return finder.replace(text, lambda name, *_: neutral(owners.get(name, name)))

        return {
            "context": [
                turn
                | {"speaker": neutral(turn["speaker"]), "addressee": neutral(turn["addressee"])}
                | {"text": in_text(turn["text"])}
                for turn in shown["context"]
            ],
            "speaker": neutral(shown["speaker"]),
            "addressee_candidates": list(map(neutral, shown["addressee_candidates"])),
            "responses": list(map(in_text, shown["responses"])),
        }


def _documents(release: Release, language: str) -> Iterator[tuple[set[str], list[str]]]:
    """Each document's texts, and what its people are called."""
    config = language + CORPUS_SUFFIX
    for table in (table for split in release.splits(config) for table in release.tables(config, split)):
        for document in table["messages"]:
            speakers, addressees, texts = (document.values.field(name).to_pylist() for name in FIELDS)
            people = filter(None, {*speakers, *addressees})
            yield {form for name in people for form in (fold(name), *name_parts(name))}, texts


def _names_in(text: str, finder: NameFinder) -> list[str]:
    names: list[str] = []
    finder.replace(text, lambda name, *_: names.append(name))
    return names
