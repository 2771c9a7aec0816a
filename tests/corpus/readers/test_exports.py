"""WhatsApp's export, and what holds for every export in JSON."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support import formats
from tests.support.commands import previewed
from tests.support.logs import conversation, write

TURNS = conversation(length=200)


@pytest.mark.parametrize(
    "stamp",
    [
        "{:%d/%m/%Y, %H:%M} - ",
        "{:%m/%d/%y, %I:%M\u202f%p} - ",
        "{:%d.%m.%y,\xa0%H:%M}\xa0-\xa0",
        "{:%d/%m/%Y à %H:%M} - ",
        "[{:%d.%m.%y, %H:%M:%S}] ",
        "\u200e[{:%m/%d/%y, %I:%M:%S %p}] ",
    ],
)
def test_whatsapp_on_either_system_and_in_several_locales(stamp):
    turns = [*TURNS, ("14:00", "ann", None, "two\nlines: here")]
    path = formats.whatsapp("logs", [*turns, ("14:01", "bob", None, "<Media omitted>")], stamp)
    found = previewed(path, "--include-private", keys=("day", "time", "speaker", "addressee", "text"))
    assert found == [("2020-01-25", *turn) for turn in turns]


def test_whatsapps_zip_is_read_in_place_and_a_number_used_as_a_name_is_masked():
    turns = [("10:00", "+1 202 555 0142", None, "hi"), ("10:01", "bob", None, "thanks @12025550142")]
    formats.whatsapp("chat", turns).rename("chat/_chat.txt")
    write("chat/notes.txt", "10:00 <ann> an attachment")
    archive = Path(shutil.make_archive("WhatsApp Chat - lab", "zip", "chat"))
    assert previewed(archive, "--include-private") == [("<phone>1", None, "hi"), ("bob", "<phone>1", "thanks")]


@pytest.mark.parametrize("writer", [formats.discord, formats.matrix, formats.telegram])
def test_an_export_whose_keys_were_reordered_reads_the_same(writer):
    expected = previewed(writer("logs", TURNS[:12]))
    for path in Path("logs").glob("*.json"):
        write(path, json.dumps(dict(reversed(json.loads(path.read_text()).items()))))
    assert previewed("logs") == expected
