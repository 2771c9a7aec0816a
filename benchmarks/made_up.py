"""Made-up chat of any size, from the demo's model-written sentences."""

import csv
import json
import random
from datetime import datetime, timedelta
from typing import NamedTuple

from tests.support.logs import sentences

START = datetime(2015, 1, 1)
SECONDS_APART = 20
PEOPLE, PRESENT = 20_000, 12
CSV_ROW_BYTES, TELEGRAM_RECORD_BYTES = 129, 450  # on average


class Said(NamedTuple):
    number: int
    time: datetime
    speaker: str
    addressee: str | None
    text: str


def chat(numbers):
    """A few people are present at a time, and one message in three has an address."""
    rng, texts = random.Random(0), sentences("en")
    for number in numbers:
        speaker, addressee = (f"nick{(number // 400 + rng.randrange(PRESENT)) % PEOPLE}q" for _ in range(2))
        text = f"{rng.choice(texts)}, and {rng.choice(texts)} {rng.randrange(10**5)}"
        time = START + timedelta(seconds=SECONDS_APART * number)
        yield Said(number, time, speaker, addressee if rng.random() < 1 / 3 else None, text)


def typed(said):
    return f"@{said.addressee} {said.text}" if said.addressee else said.text


def write_csv(path, size, time_format="%Y-%m-%d %H:%M:%S"):
    """Of about `size` bytes, newest first."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["time", "channel", "speaker", "text"])
        for said in chat(reversed(range(int(size / CSV_ROW_BYTES)))):
            writer.writerow([said.time.strftime(time_format), "#help", said.speaker, typed(said)])
    return path


def write_telegram(path, size):
    """Of about `size` bytes, with the fields and the indentation of a real export."""
    with path.open("w", encoding="utf-8") as file:
        file.write('{"name": "Help", "type": "public_supergroup", "id": 1, "messages": [')
        for said in chat(range(int(size / TELEGRAM_RECORD_BYTES))):
            record = {
                "id": said.number + 1,
                "type": "message",
                "date": said.time.isoformat(),
                "date_unixtime": str(int(said.time.timestamp())),
                "from": said.speaker,
                "from_id": f"user{said.speaker}",
                **({"reply_to_message_id": said.number} if said.addressee else {}),
                "text": said.text,
                "text_entities": [{"type": "plain", "text": said.text}],
            }
            file.write("," * bool(said.number) + json.dumps(record, indent=3))
        file.write("]}")
    return path
