"""Prints the written chats of some folders again, with exchanges of every length.

python vary_chats.py FOLDER... > varied.chats.txt

As they were written, hardly anyone asks the bot a third question in a row, and a model would learn to count. Here each
answer is equally likely to get one more follow-up. Those that a chat lacks come from others in its language.
"""

import random
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

GOES_ON = 0.65  # after each of the bot's answers
STARTS_WITH_A_CALL = 0.25
SLOWEST_ANSWER = 15  # seconds


@dataclass(eq=False)
class Line:
    pause: int  # seconds
    speaker: str
    parent: "Line | None"
    addressee: str
    text: str


FollowUp = tuple[Line, Line]  # with the bot's answer


class Chat:
    def __init__(self, block: str) -> None:
        self.header, *rows = filter(str.strip, block.splitlines())
        self.language, self.bot, _ = self.header.split("|")
        self.lines: list[Line] = []
        before = 0
        for seconds, speaker, back, addressee, text in (row.split("|", 4) for row in rows):
            parent = self.lines[-int(back)] if 0 < int(back) <= len(self.lines) else None
            self.lines.append(Line(int(seconds) - before, speaker, parent, addressee, text))
            before = int(seconds)

    def follow_ups(self, at: int) -> list[FollowUp]:
        """Those that come one after another from there on."""
        found = []
        for asked, answer in zip(self.lines[at::2], self.lines[at + 1 :: 2], strict=False):
            if asked.addressee != self.bot or answer.speaker != self.bot or not asked.parent:
                break
            found.append((asked, answer))
        return found

    def spare_follow_ups(self) -> Iterator[FollowUp]:
        for at, line in enumerate(self.lines, 1):
            if line.speaker == self.bot:
                yield from (one for one in self.follow_ups(at)[:1] if self.bot.lower() not in one[0].text.lower())

    def varied(self, spare: list[FollowUp], rng: random.Random) -> list[Line]:
        lines: list[Line] = []
        at = 0
        while at < len(self.lines):
            lines.append(line := self.lines[at])
            at += 1
            if line.speaker != self.bot or line.addressee == "-":
                continue
            own = self.follow_ups(at)
            at += 2 * len(own)
            while (own or spare) and rng.random() < GOES_ON:
                lines += own.pop(0) if own else self._borrowed(rng.choice(spare), lines[-1])
        calls = [at for at, line in enumerate(lines) if line.addressee == self.bot and not line.parent]
        return lines[rng.choice(calls) :] if calls and rng.random() < STARTS_WITH_A_CALL else lines

    def _borrowed(self, follow_up: FollowUp, last: Line) -> FollowUp:
        asked = replace(follow_up[0], speaker=last.addressee, parent=last, addressee=self.bot)
        return asked, replace(follow_up[1], speaker=self.bot, parent=asked, addressee=asked.speaker)

    def rows(self, lines: list[Line], rng: random.Random) -> Iterator[str]:
        """A reply to an answer that was left out goes to the bot's last one."""
        yield f"\n# {self.header}"
        seconds, last_answer, places = 0, None, {line: at for at, line in enumerate(lines)}
        for at, line in enumerate(lines):
            seconds += rng.randint(1, SLOWEST_ANSWER) if line.speaker == self.bot else line.pause
            parent = places.get(line.parent, last_answer) if line.parent else None
            yield f"{seconds}|{line.speaker}|{0 if parent is None else at - parent}|{line.addressee}|{line.text}"
            last_answer = at if line.speaker == self.bot else last_answer


def main(folders: list[str]) -> None:
    files = [path for folder in folders for path in sorted(Path(folder).glob("*.chats.txt"))]
    chats = [Chat(block) for path in files for block in f"\n{path.read_text('utf-8')}".split("\n# ")[1:]]
    spare, rng = defaultdict(list), random.Random(0)
    for chat in chats:
        spare[chat.language] += chat.spare_follow_ups()
    for chat in chats:
        sys.stdout.buffer.write("\n".join([*chat.rows(chat.varied(spare[chat.language], rng), rng), ""]).encode())


if __name__ == "__main__":
    main(sys.argv[1:])
