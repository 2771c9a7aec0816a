"""Telegram Desktop's exports, in JSON and in HTML."""

import json
import shutil

import pytest

from tests.support.commands import previewed, refuses
from tests.support.formats import read_chat
from tests.support.logs import write
from tests.support.pages import telegram_message as message
from tests.support.pages import telegram_page, telegram_service


def chat(*records):
    plain = {"type": "message", "date": "2020-01-05T10:00:00", "from": "Ann Lee", "from_id": "user1", "text": "x"}
    messages = [
        {key: value for key, value in (plain | {"id": at} | one).items() if value} for at, one in enumerate(records, 1)
    ]
    return {"name": "Makers", "type": "public_supergroup", "id": 7, "messages": messages}


def result(*records):
    return write("result.json", json.dumps(chat(*records)))


def from_pages(path="chat", keys=("speaker", "addressee", "text")):
    return previewed(path, "--include-private", keys=keys)


def test_forwards_and_records_without_text_are_dropped():
    path = result({}, {"forwarded_from": "News"}, {"text": None, "rich_message": {"blocks": []}})
    assert read_chat(path)[1] == {"kept": 1, "forwarded": 1, "incomplete record": 1}


def test_namesakes_stay_apart_and_a_whole_account_is_read():
    chats = [chat({}, {"from_id": "user2"}), chat({}) | {"id": 8, "type": "saved_messages"}]
    account = write("result.json", json.dumps({"about": "", "chats": {"list": chats}}))
    assert previewed(account, keys="speaker") == ["Ann Lee", "Ann Lee_2"]


@pytest.mark.parametrize(
    ("written", "utc"),
    [
        ("01.02.2024 03:05:00 UTC+09:00", ("2024-01-31", "18:05")),
        ("31.01.2024 14:35:00 UTC-03:30", ("2024-01-31", "18:05")),
        ("31.01.2024 21:05:00 GMT+03:00", ("2024-01-31", "18:05")),
        ("31.01.2024 21:05:00", ("2024-01-31", "21:05")),
    ],
)
def test_a_pages_times_become_utc(written, utc):
    telegram_page("chat/messages.html", message(1, "Ann", "hi", time=written))
    assert from_pages(keys=("day", "time")) == [utc]


def test_a_time_in_json_is_not_the_exporting_computers():
    path = result({"date": "2024-02-01T03:05:00", "date_unixtime": "1706724300"})
    assert previewed(path, keys=("day", "time")) == [("2024-01-31", "18:05")]


def test_what_telegram_marks_as_a_phone_number_or_an_address_is_masked():
    parts = ["ring ", {"type": "phone", "text": "5550142"}, " or ", {"type": "email", "text": "анна@пример.example"}]
    assert previewed(result({"text": parts}), keys="text") == ["ring <phone> or <email>"]
    markup = 'ring <a href="tel:5550142">5550142</a> or <a href="mailto:анна@пример.example">анна@пример.example</a>'
    telegram_page("chat/messages.html", message(1, "Ann", markup))
    assert from_pages(keys="text") == ["ring <phone> or <email>"]


def in_json(links):
    """`links` gives each id's target, or the title of the topic that it opens."""
    opener = {"type": "service", "action": "topic_created"}
    return result(
        *(
            {"id": number} | (opener | {"title": link} if isinstance(link, str) else {"reply_to_message_id": link})
            for number, link in links.items()
        )
    )


def in_html(links):
    """On two pages."""
    records = [
        telegram_service(number, f"Ann created topic &laquo;{link}&raquo;")
        if isinstance(link, str)
        else message(number, "Ann", "x", link)
        for number, link in links.items()
    ]
    telegram_page("chat/messages.html", *records[:2])
    telegram_page("chat/messages2.html", *records[2:])
    return "chat"


def channels_and_replies(path):
    """For each channel, the position there of what each message replies to."""
    found, lines = {}, {}
    for channel, line, reply_to in from_pages(path, ("channel", "line", "reply_to")):
        replies = found.setdefault(channel, [])
        lines[channel, line] = len(replies)
        replies.append(reply_to and lines[channel, reply_to])
    return found


@pytest.mark.parametrize("export", [in_json, in_html])
@pytest.mark.parametrize(
    ("links", "expected"),
    [
        ({1: "Help", 2: 1, 3: None, 4: 2}, {"Makers": [None], "Makers - Help": [None, 0]}),
        (
            {500: 4, 501: 9, 502: 4, 503: None, 504: 4, 505: 501, 506: 502},
            {"Makers": [None], "Makers - topic 4": [None, None, None, 1], "Makers - topic 9": [None, 0]},
        ),
        ({500: 4, 501: "News", 502: 501}, {"Makers - topic 4": [None], "Makers - News": [None]}),
        ({500: 498, 501: 498, 502: 498, 503: 17, 504: 500}, {"Makers": [None, None, None, None, 0]}),
    ],
    ids=["a whole forum", "from a date on", "with a new topic", "no forum"],
)
def test_each_topic_is_a_channel(export, links, expected):
    assert channels_and_replies(export(links)) == expected


@pytest.mark.parametrize("is_zipped", [False, True])
def test_pages_give_senders_texts_and_replies(is_zipped):
    telegram_page(
        "chat/messages.html",
        message(1, "Ann Ode", "scan &amp; print<br>both <strong>fail</strong>"),
        message(2, None, "see <code>@Bob Ray</code>"),
        message(3, "Bob Ray", "an advert", forward=True),
        message(4, None, "sorry"),
        telegram_service(5, "Cyd joined group by request"),
    )
    mention = '<a href="" onclick="return ShowMentionName()">Bob</a>'
    telegram_page(
        "chat/messages2.html",
        message(6, "Bob Ray via @gif", "which model?", reply=1),
        message(7, "Ann Ode", f"ask me later {mention}", colour=2),
    )
    assert from_pages(shutil.make_archive("export", "zip", "chat") if is_zipped else "chat") == [
        ("Ann Ode", None, "scan & print\nboth fail"),
        ("Ann Ode", None, "see `@Bob Ray`"),
        ("Bob Ray", None, "sorry"),
        ("Bob Ray", "Ann Ode", "which model?"),
        ("Ann Ode_2", "Bob Ray", "ask me later"),
    ]


def test_pages_do_not_show_that_a_chat_is_public():
    telegram_page("chat/messages.html", *(message(at, name, "hi") for at, name in enumerate(["Ann", "Bob", "Cyd"], 1)))
    assert "Export the chat as JSON" in refuses("mars-corpus", "preview", "chat")


def test_an_accounts_pages_are_read_and_its_index_and_attachments_are_not():
    write("all/export_results.html", '<!DOCTYPE html><div class="page_wrap"><div class="page_body"></div></div>')
    telegram_page("all/chats/chat_01/messages.html", message(1, "Ann", "hi"))
    telegram_page("all/chats/chat_01/files/messages.html", message(1, "Bob", "an attachment"))
    assert from_pages("all", "text") == ["hi"]


def test_a_chat_exported_in_both_formats_is_read_once():
    telegram_page("chat/messages.html", message(1, "Ann Lee", "x"))
    result({}).rename("chat/result.json")
    assert from_pages(keys="text") == ["x"]
