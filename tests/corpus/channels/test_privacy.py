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
