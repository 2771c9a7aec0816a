"""What is particular to Slack, Telegram, Discord, Matrix and WhatsApp."""

import json
import shutil
from pathlib import Path

import pytest

from mars_corpus.chats import open_chats
from tests.support import formats
from tests.support.commands import previewed
from tests.support.logs import conversation, write

TURNS = conversation(length=200)


def read(path):
    """The messages, and what became of all records."""
    with open_chats(path) as chats:
        said = [message for document in chats.documents() for message in document.messages]
        return said, chats.account.fates["lines"]


def telegram(*records):
    plain = {"type": "message", "date": "2020-01-05T10:00:00", "from": "Ann Lee", "from_id": "user1", "text": "x"}
    messages = [
        {key: value for key, value in (plain | {"id": at} | one).items() if value} for at, one in enumerate(records, 1)
    ]
    return {"name": "ours", "type": "public_supergroup", "id": 7, "messages": messages}


def test_slack_records_that_are_no_ordinary_message():
    formats.slack("logs", [])
    records = [
        {"user": "UANN", "text": "a person", "bot_id": None, "ts": "1578218400.1"},
        {"username": "ci", "text": "a bot", "bot_id": "B1", "subtype": "bot_message", "ts": "1578218400.2"},
        {
            "user": "UANN",
            "text": "<@UANN|ann> uploaded a file: <https://x|y>",
            "subtype": "file_share",
            "ts": "1578218401",
        },
        {"user": "UANN", "text": "no time"},
    ]
    write(f"logs/lab/{formats.DAY}.json", json.dumps(records))
    said, fates = read("logs")
    assert [(message.text, message.bot) for message in said] == [("a person", False), ("a bot", True)]
    assert fates == {"kept": 2, "system line": 1, "incomplete record": 1}


def test_telegram_drops_forwards_and_records_without_text():
    chat = telegram({}, {"forwarded_from": "News"}, {"text": None, "rich_message": {"blocks": []}})
    assert read(write("result.json", json.dumps(chat)))[1] == {"kept": 1, "forwarded": 1, "incomplete record": 1}


def test_each_telegram_topic_is_a_channel():
    topic = {"type": "service", "action": "topic_created", "title": "Help"}
    chat = telegram(topic, {"reply_to_message_id": 1}, {}, {"reply_to_message_id": 2})
    found = previewed(write("result.json", json.dumps(chat)), keys=("channel", "line", "reply_to"))
    assert found == [("ours", 3, None), ("ours - Help", 2, None), ("ours - Help", 4, 2)]


def test_telegram_keeps_namesakes_apart_and_reads_a_whole_account():
    chats = [telegram({}, {"from_id": "user2"}), telegram({}) | {"id": 8, "type": "saved_messages"}]
    account = write("result.json", json.dumps({"about": "", "chats": {"list": chats}}))
    assert previewed(account, keys="speaker") == ["Ann Lee", "Ann Lee_2"]


def test_discord_knows_its_bots_and_events():
    ann, bot = formats.discord_user("ann"), formats.discord_user("bob", isBot=True)
    records = [{"author": ann, "type": "GuildMemberJoin", "content": "Joined"}, {"author": bot, "content": "hi"}]
    (said,), fates = read(formats.discord_export("a.json", [*records, {"author": ann, "content": ""}]))
    assert (said.bot, fates) == (True, {"kept": 1, "system line": 1, "no text": 1})


def test_discords_csv_is_recognised_after_a_spreadsheet_has_saved_it():
    path = formats.discord_csv("logs", TURNS)
    expected = previewed(path)
    assert previewed(write(path, "My export\n" + path.read_text().replace("AuthorID", "Author ID"))) == expected


def test_matrix_leaves_out_edits_and_what_is_encrypted():
    path = formats.matrix("logs", TURNS[:1])
    export = json.loads(path.read_text())
    edit = {"msgtype": "m.text", "body": "* better", "m.relates_to": {"rel_type": "m.replace"}}
    export["messages"] += [export["messages"][-1] | {"content": edit}, {"type": "m.room.encrypted", "content": {}}]
    assert read(write(path, json.dumps(export)))[1] == {
        "kept": 1,
        "edit": 1,
        "could not be decrypted": 1,
        "system line": 1,
    }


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
