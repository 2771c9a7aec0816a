"""DiscordChatExporter's JSON, CSV and HTML."""

import json
from datetime import timedelta

import pytest

from mars_corpus.readers import LogFile, choose_reader
from mars_corpus.readers.folders import walk
from tests.support import formats
from tests.support.commands import previewed, refuses, succeeds
from tests.support.formats import read_chat
from tests.support.logs import conversation, write
from tests.support.pages import START, discord_group, discord_id, discord_page


def time_at(minute):
    return (START + timedelta(minutes=minute)).isoformat()


def as_json(lines, thread=None, kind="GuildPublicThread", webhook=False):
    """`lines` holds (minute, author, text), and `thread` is the title of a thread in #help."""
    messages = [
        {"id": discord_id(minute), "timestamp": time_at(minute), "content": text}
        | {"author": {"id": "1" if webhook else name, "name": name, "isBot": webhook}}
        for minute, name, text in lines
    ]
    channel = {"id": "7", "type": "GuildTextChat", "name": "help"}
    if thread:
        channel = {"id": messages[0]["id"], "type": kind, "categoryId": "7", "category": "help", "name": thread}
    return write(f"logs/{channel['id']}.json", json.dumps({"guild": {}, "channel": channel, "messages": messages}))


def as_csv(lines, thread=None, webhook=False, path=None):
    rows = [
        f"{1 if webhook else len(name) * 10 + ord(name[0])},{name},{time_at(at)},{text},," for at, name, text in lines
    ]
    place = f"help - {thread} [{discord_id(lines[0][0])}]" if thread else "Text channels - help [7]"
    return write(path or f"logs/Makers - {place}.csv", ["AuthorID,Author,Date,Content,Attachments,Reactions", *rows])


def as_html(lines, thread=None, webhook=False):
    groups = [discord_group(name, (at, text), user_id=webhook and "1", bot=webhook) for at, name, text in lines]
    place = f"Text channels / help / {thread}" if thread else "Text channels / help"
    return discord_page(f"logs/[{discord_id(lines[0][0])}].html", *groups, place=place)


EXPORTS = [as_json, as_csv, as_html]


def test_bots_and_events_are_known():
    ann, bot = formats.discord_user("ann"), formats.discord_user("bob", isBot=True)
    records = [{"author": ann, "type": "GuildMemberJoin", "content": "Joined"}, {"author": bot, "content": "hi"}]
    (said,), fates = read_chat(formats.discord_export("a.json", [*records, {"author": ann, "content": ""}]))
    assert (said.bot, fates) == (True, {"kept": 1, "system line": 1, "no text": 1})


@pytest.mark.parametrize("export", EXPORTS)
def test_no_export_says_who_may_read_a_servers_channel(export):
    file = LogFile(next(walk(export([(0, "ann", "hi")]))))
    assert [(log.channel, log.access) for log in choose_reader(file).read(file)] == [("#help", "unknown")]


@pytest.mark.parametrize("export", EXPORTS)
def test_the_people_whom_a_webhook_relays_are_speakers_and_no_bots(export):
    said, _ = read_chat(export([(0, "wren", "my wifi drops"), (1, "otto", "wren: which card?")], webhook=True))
    assert [(one.speaker, one.addressee, one.bot) for one in said] == [("wren", None, False), ("otto", "wren", False)]


@pytest.mark.parametrize("export", EXPORTS)
def test_threads_stand_apart_in_their_channel_without_their_titles(export):
    export([(0, "ann", "a1"), (2, "bob", "ann: a2")], "Trouble for Marisol - again")
    export([(1, "cyd", "b1"), (3, "dee", "cyd: b2")], "Question 2")
    found = previewed("logs", keys=("channel", "addressee", "text"))
    assert found == [("#help", None, "a1"), ("#help", "ann", "a2"), ("#help", None, "b1"), ("#help", "cyd", "b2")]
    is_warned = "do not mark private ones" in " ".join(succeeds("mars-corpus", "preview", "logs").split())
    assert is_warned == (export is not as_json)


@pytest.mark.parametrize("kind", ["GuildPrivateThread", "12"])
def test_a_private_thread_stays_out_and_its_channel_goes_in(kind):
    as_json([(0, "ann", "open")])
    as_json([(1, "bob", "closed")], "Complaint", kind)
    assert previewed("logs", keys="text") == ["open"]


def test_numbered_parts_of_a_csv_are_their_folders_channel():
    as_csv([(0, "ann", "hi"), (1, "bob", "hi"), (2, "cyd", "hi")], path="logs/help/100.csv")
    as_csv([(3, "ann", "bye")], path="logs/help/101.csv")
    assert previewed("logs", keys="channel") == ["help"] * 4


def test_a_csvs_lost_mentions_are_counted():
    as_csv([(0, "ann_1990", "hi @everyone"), (1, "bob", "@Annie L hello"), (2, "ann_1990", "thanks @Bob")])
    output = " ".join(succeeds("mars-corpus", "preview", "logs").split())
    assert "1 of 2 mentions" in output
    assert "Export JSON" in output


def test_a_csv_is_recognised_after_a_spreadsheet_has_saved_it():
    path = formats.discord_csv("logs", conversation())
    expected = previewed(path)
    assert previewed(write(path, "My export\n" + path.read_text().replace("AuthorID", "Author ID"))) == expected


@pytest.mark.parametrize("old", [False, True])
def test_a_page_gives_times_from_ids_and_replies_across_parts(old):
    mention = f'<span class="{"mention" if old else "chatlog__markdown-mention"}" title="bob">@Robert B</span>'
    code = f'<span class="{"pre--inline" if old else "chatlog__markdown-pre--inline"}">@ann</span>'
    discord_page(
        "logs/help.html",
        discord_group("ann", (0, "scan &amp; print\nfail"), (1, 'still <img class=emoji alt="🙁">'), old=old),
        discord_group("bob", (2, "Pinned a message."), old=old),
    )
    discord_page(
        "logs/help [part 2].html",
        discord_group("bob", (3, "which model?"), (4, f"try {code}"), reply=(0, "ann"), old=old),
        discord_group("cyd", (5, f"thanks {mention}"), old=old),
        discord_group("cyd", (6, "and you?"), reply=(-900, "zed"), old=old),
    )
    assert previewed("logs", keys=("time", "speaker", "addressee", "reply_to", "text")) == [
        ("18:00", "ann", None, None, "scan & print\nfail"),
        ("18:01", "ann", None, None, "still 🙁"),
        ("18:03", "bob", "ann", 1, "which model?"),
        ("18:04", "bob", None, None, "try `@ann`"),
        ("18:05", "cyd", "bob", None, "thanks"),
        ("18:06", "cyd", "zed", None, "and you?"),
    ]


def test_a_page_of_direct_messages_stays_out():
    groups = [discord_group(name, (at, "hi")) for at, name in enumerate(["ann", "bob", "cyd"])]
    page = discord_page("chat.html", *groups, server="Direct Messages", place="Group / friends")
    assert "left out as private" in refuses("mars-corpus", "preview", page)
