import json

import pytest

from mars_corpus.errors import MarsError
from tests.support import formats
from tests.support.commands import previewed, refuses
from tests.support.logs import built, conversation, messages, write

TURNS = conversation()


def talk(*nicks, stamp="[18:05]"):
    return [f"{stamp} <{nick}> line {at}" for at, nick in enumerate(nicks)]


@pytest.mark.parametrize(
    ("writer", "where"),
    [
        (formats.slack, "groups.json"),
        (formats.slack, "dms.json"),
        (formats.telegram, "private_group"),
        (formats.telegram, "personal_chat"),
        (formats.discord, "DirectGroupTextChat"),
        (formats.discord, "GuildPrivateThread"),
        (formats.discord_csv, "Direct Messages - Private - bob [7].csv"),
        (formats.matrix, "invite"),
        (formats.whatsapp, "{:%d/%m/%Y, %H:%M} - "),
        (formats.irssi, "bob.log"),
        (formats.weechat, "irc.libera.bob.weechatlog"),
        (formats.znc, "libera/bob/2020-01-05.log"),
    ],
)
def test_private_conversations_stay_out_unless_asked_for(writer, where):
    writer("logs", TURNS, where)
    with pytest.raises(MarsError, match=r"private conversation.*--include-private"):
        built()
    assert [message["text"] for message in messages(built(include_private=True))] == [turn[3] for turn in TURNS]


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("bob.log", talk("ann", "bob")),
        ("bob.log", talk("ann", "bob", stamp="[18:05:00]")),
        ("net_bob__20130105.log", talk("ann", "bob_")),
        ("bob_20130105.log.txt", talk("ann", "bob")),
        ("bob_work.log", talk("ann", "bob|work", "ann_", "ann", "bob|work", "ann_", stamp="18:05")),
        ("ubuntu-help.txt", talk("ann", "bob", "ann", "robert", "ann")),
        ("old.log", [*talk("ann", "bob"), "[18:06] *** bob is now known as x", *talk("x", "ann", "bob")]),
        ("chat.csv", ["time,speaker,text", "18:05,ann,hi", "18:06,bob,hi"]),
    ],
)
def test_two_people_stay_out_however_they_rename_themselves(name, lines):
    assert "left out as private" in refuses("mars-corpus", "preview", write(name, lines))


def test_a_channel_is_judged_on_all_its_files_after_bridges():
    write("ddnet/2023-06-27.log", talk("ann", "bob", "cyd", "ann", "bob"))
    write("ddnet/2023-06-28.log", talk("relay", "relay2"))
    assert previewed("ddnet", keys="channel") == ["ddnet"] * 7

    write("bridged/2023-06-28.log", [f"[18:05] <relay> <{nick}> hi {at}" for at, nick in enumerate("abcab")])
    assert previewed("bridged", "--source", write("ours.toml", 'bridges = ["relay"]'), keys="speaker") == [*"abcab"]


def test_an_exports_attachments_are_never_read():
    formats.telegram("logs", TURNS)
    formats.csv_table("logs/chats/chat_01/files", conversation(seed=1))
    write("logs/files/report.txt", "[10:00] <ann> secret", "utf-16")
    release = built()
    assert release.manifest["account"]["files"] == {"attachment": 3, "kept": 1}
    assert len(messages(release)) == len(TURNS)


def test_a_slack_folder_that_unzip_garbled_is_read_and_an_unknown_one_is_named():
    folder = formats.slack("logs", TURNS)
    write("logs/channels.json", json.dumps([{"id": "C1", "name": "помощь"}]))
    assert "lab matches no channel" in refuses("mars-corpus", "preview", "logs")
    (folder / "lab").rename(folder / "помощь".encode().decode("cp437"))
    assert set(previewed("logs", keys="channel")) == {"#помощь"}


def table(channel, *nicks, day="2020-01-05", **more):
    rows = (
        {"time": f"{day} 10:0{at}", "speaker": nick, "text": f"{channel} {at}"}
        for at, nick in enumerate(nicks or "abc")
    )
    return [row | ({"channel": channel} if channel else {}) | more for row in rows]


def as_csv(rows):
    return [",".join(rows[0]), *(",".join(map(str, row.values())) for row in rows)]


@pytest.mark.parametrize("form", [as_csv, json.dumps, lambda rows: list(map(json.dumps, rows))])
@pytest.mark.parametrize(
    ("column", "public", "private"),
    [
        ("is_private", False, True),
        ("Private", "", "ja"),
        ("isDM", 0, 1),
        ("channel.is_mpim", "no", "yes"),
        ("is_public", True, False),
        ("meta.is_private", False, True),
        ("channel_type", "channel", "im"),
        ("channel_type", "channel", "group"),
        ("type", "stream", "private"),
        ("visibility", "public", "Direct Message"),
    ],
)
def test_rows_that_a_table_marks_as_private_stay_out(column, public, private, form):
    rows = [*table("lab", **{column: public}), *table("lab", *"xyz", **{column: private})]
    assert previewed(write("chat.txt", form(rows)), keys="speaker") == [*"abc"]
    assert previewed("chat.txt", "--include-private", keys="speaker") == [*"axbycz"]


def test_a_mark_beside_the_messages_holds_for_them_all():
    write("lab.json", json.dumps({"messages": table("lab"), "room": {"is_private": True}}))
    assert "left out as private" in refuses("mars-corpus", "preview", "lab.json")


def test_channels_that_are_named_as_private_chats_stay_out():
    private = ["mpdm-a--b--c-1", "#mpdm-a--b--c-1", "G024BE91L7", "DM with a", "group-dm-7", "private_staff"]
    private += ["staff-private", "#private"]
    public = ["#dm-tools", "DEVELOPERS", "director", "dmx"]
    write("chat.csv", as_csv([row for channel in private + public for row in table(channel)]))
    assert set(previewed("chat.csv", keys="channel")) == set(public)


@pytest.mark.parametrize("name", ["help/{}.csv", "help-{}.csv", "{}/help.csv"])
def test_a_table_a_day_is_one_channel_that_is_judged_whole(name):
    for day, nicks in (("2020-01-05", "ab"), ("2020-01-06", "bc")):
        write("logs/" + name.format(day), as_csv(table("", *nicks, day=day)))
    assert previewed("logs", keys="channel") == ["help"] * 4


def test_numbered_chats_of_two_people_do_not_add_up_to_a_group():
    for number, nicks in enumerate(["ab", "ac", "ad"]):
        write(f"tickets/{number}.csv", as_csv(table("", *nicks)))
    assert "left out as private" in refuses("mars-corpus", "preview", "tickets")
