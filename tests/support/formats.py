"""One conversation, as each supported program would write it. Each writer returns the path to build from."""

import csv
import gzip
import io
import json
import shutil
from datetime import datetime
from pathlib import Path

from mars_corpus.chats import open_chats
from mars_corpus.options import BuildOptions
from tests.support.logs import NICKS, site_lines, typed, write

DAY = "2020-01-05"
MODES = {"ann": "@", "bob": "+"}


def read_chat(path, **options):
    """The messages, and what became of all records."""
    with open_chats(path, BuildOptions(**options)) as chats:
        said = [message for document in chats.documents() for message in document.messages]
        return said, chats.account.fates["lines"]


def ubuntu(folder, turns):
    return write(Path(folder, "2020/01/05/#lab.txt"), site_lines(turns))


def irssi(folder, turns, name="#lab.log"):
    lines = ["--- Log opened Sat Jan 04 23:58:01 2020", "23:58 -!- zed [z@host] has joined #lab"]
    lines += ["--- Day changed Sun Jan 05 2020", "00:01  * zed waves"]
    lines += [f"{time} <{MODES.get(by, ' ')}{by}> {typed(to, text)}" for time, by, to, text in turns]
    return write(Path(folder, name), [*lines, "--- Log closed Sun Jan 05 23:00:00 2020"])


def irssi_gzipped(folder, turns):
    return write(Path(folder, "#lab.log.1.gz"), gzip.compress(irssi(Path(folder, ".plain"), turns).read_bytes()))


def weechat(folder, turns, name="irc.libera.#lab.weechatlog"):
    lines = [f"{DAY} 09:00:00\t-->\tzed (z@host) has joined #lab", f"{DAY} 09:00:01\t *\tzed waves"]
    lines += [f"{DAY} {time}:30\t{MODES.get(by, '')}{by}\t{typed(to, text)}" for time, by, to, text in turns]
    return write(Path(folder, name), lines)


def znc(folder, turns, name=f"libera/#lab/{DAY}.log"):
    lines = ["[09:00:00] *** Joins: zed (z@host)", "[09:00:01] * zed waves", "[09:00:02] -zed- notice"]
    return write(Path(folder, name), lines + [f"[{time}:30] <{by}> {typed(to, text)}" for time, by, to, text in turns])


def eggdrop(folder, turns):
    lines = ["[09:00:00] zed (z@host) joined #lab.", "[09:00:01] Action: zed waves"]
    lines += [f"[{time}:30] <{by}> {typed(to, text)}" for time, by, to, text in turns]
    return write(Path(folder, "lab.log.05Jan2020"), [*lines, "[00:00:00] --- Mon Jan  6 2020"])


def slack(folder, turns, index="channels.json"):
    records = [{"type": "message", "subtype": "channel_join", "user": "UANN", "text": "<@UANN> has joined", "ts": "1"}]
    for time, by, to, text in turns:
        text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        record = {"type": "message", "user": f"U{by.upper()}", "text": text}
        record["ts"] = str(datetime.fromisoformat(f"{DAY}T{time}Z").timestamp())
        if to:
            record["text"] = f"<@U{to.upper()}> {text}"
        records.append(record)
    write(Path(folder, "channels.json"), "[]")
    write(Path(folder, index), json.dumps([{"id": "C1", "name": "lab"}]))
    write(Path(folder, "users.json"), json.dumps([{"id": f"U{nick.upper()}", "name": nick} for nick in NICKS]))
    write(Path(folder, f"lab/{DAY}.json"), json.dumps(records, indent=1))
    return Path(folder)


def telegram(folder, turns, kind="public_supergroup"):
    records, last = [{"id": 1, "type": "service", "date": f"{DAY}T09:00:00", "text": ""}], {}
    for number, (time, by, to, text) in enumerate(turns, 2):
        record = {"id": number, "type": "message", "date": f"{DAY}T{time}:30", "from": by, "text": text}
        if to in last:
            record["reply_to_message_id"] = last[to]
        elif to:
            record["text"] = [{"type": "mention_name", "text": to.title(), "user_id": NICKS.index(to)}, f", {text}"]
        records.append(record | {"from_id": f"user{NICKS.index(by)}"})
        last[by] = number
    write(Path(folder, "photos/photo_1.jpg"), b"\xff\xd8\xff\0")
    write(
        Path(folder, "result.json"), json.dumps({"name": "#lab", "type": kind, "id": 7, "messages": records}, indent=1)
    )
    return Path(folder)


def csv_table(folder, turns, delimiter=",", time=lambda clock: f"{DAY} {clock}"):
    text = io.StringIO()
    table = [[time(clock), "#lab", by, to, said] for clock, by, to, said in turns]
    csv.writer(text, delimiter=delimiter).writerows([["time", "channel", "speaker", "addressee", "text"], *table])
    return write(Path(folder, "chat.csv"), text.getvalue())


def jsonl_table(folder, turns):
    records = (
        {"time": f"{DAY}T{time}:00Z", "channel": "#lab", "speaker": by, "text": typed(to, text)}
        for time, by, to, text in turns
    )
    return write(Path(folder, "chat.jsonl"), list(map(json.dumps, records)))


def hexchat(folder, turns):
    lines = ["**** BEGIN LOGGING AT Sun Jan  5 09:00:00 2020", "", "Jan 05 09:00:01 *\tNow talking on #lab"]
    lines += [f"Jan 05 {time}:30 <{by}>\t{typed(to, text)}" for time, by, to, text in turns]
    return write(Path(folder, "libera-#lab.log"), lines)


def mirc(folder, turns):
    lines = ["Session Start: Sun Jan 05 09:00:00 2020", "Session Ident: #lab", "[09:00] * Now talking in #lab"]
    lines += [f"\x0301[{time}] <{MODES.get(by, '')}{by}> {typed(to, text)}\r" for time, by, to, text in turns]
    return write(Path(folder, "#lab.Libera.log"), lines)


def supybot(folder, turns):
    lines = [f"{DAY}T{time}:30  <{by}> {typed(to, text)}" for time, by, to, text in turns]
    return write(Path(folder, "#lab_20200105.log.txt"), [f"{DAY}T09:00:00  *** zed has joined #lab", *lines])


def slack_zip(folder, turns):
    return Path(shutil.make_archive(f"{folder}/export", "zip", slack(f"{folder}/.unpacked", turns)))


def discord_user(nick, **changes):
    return {"id": f"10{NICKS.index(nick)}", "name": nick, "discriminator": "0000", "nickname": nick.title()} | changes


def discord_export(path, records, kind="GuildTextChat"):
    channel = {"id": "7", "type": kind, "name": "lab"}
    stamped = [{"id": str(at), "timestamp": f"{DAY}T10:00:00+00:00"} | one for at, one in enumerate(records)]
    return write(path, json.dumps({"guild": {"id": "5"}, "channel": channel, "messages": stamped}, indent=1))


def discord(folder, turns, kind="GuildTextChat"):
    """In two parts, with replies that cross from one to the other."""
    records, last = [], {}
    for at, (time, by, to, text) in enumerate(turns):
        record = {"id": str(at), "timestamp": f"{DAY}T{time}:30+00:00", "content": text, "author": discord_user(by)}
        if to in last and at % 2:
            record |= {"type": "Reply", "reference": {"messageId": last[to]}}
        elif to:
            record |= {"content": f"{text} @{to.title()}", "mentions": [discord_user(to)]}
        records.append(record)
        last[by] = record["id"]
    discord_export(Path(folder, "Ours - lab [7].json"), records[:20], kind)
    discord_export(Path(folder, "Ours - lab [7] [part 2].json"), records[20:], kind)
    return Path(folder)


def discord_csv(folder, turns, name="Ours - Text - lab [7].csv"):
    table = [["AuthorID", "Author", "Date", "Content", "Attachments", "Reactions"]]
    for time, by, to, said in turns:
        table.append([NICKS.index(by), f"{by}#1234", f"{DAY}T{time}:30+00:00", f"@{to} {said}" if to else said, "", ""])
    text = io.StringIO()
    csv.writer(text).writerows(table)
    return write(Path(folder, name), text.getvalue())


def matrix(folder, turns, rule="public"):
    events, last = [{"type": "m.room.join_rules", "content": {"join_rule": rule}}], {}
    for at, (time, by, to, text) in enumerate(turns):
        content = {"msgtype": "m.text", "body": text}
        if to in last and at % 2:
            content["body"] = f"> <@{to}:example.org> earlier\n> words\n\n{text}"
            content["m.relates_to"] = {"m.in_reply_to": {"event_id": last[to]}}
        elif to:
            content["body"] = f"{to.title()} L: {text}"
            content["formatted_body"] = f'<a href="https://matrix.to/#/@{to}:example.org">{to.title()} L</a>: ...'
        sent = 1000 * int(datetime.fromisoformat(f"{DAY}T{time}Z").timestamp())
        last[by] = f"${at}"
        event = {"type": "m.room.message", "sender": f"@{by}:example.org", "event_id": last[by], "content": content}
        events.append(event | {"origin_server_ts": sent})
    return write(Path(folder, "export.json"), json.dumps({"room_name": "#lab", "messages": events}, indent=1))


def whatsapp(folder, turns, stamp="{:%d/%m/%Y, %H:%M} - ", day="2020-01-25"):
    def line(time, rest):
        return stamp.format(datetime.fromisoformat(f"{day}T{time}")) + rest

    lines = [line(time, f"{by}: {f'@{to} ' * bool(to)}{text}") for time, by, to, text in turns]
    return write(Path(folder, "WhatsApp Chat with lab.txt"), [line("09:00", 'ann created group "lab"'), *lines])


IRC_WRITERS = [ubuntu, irssi, irssi_gzipped, weechat, znc, eggdrop, hexchat, mirc, supybot]
WRITERS = [*IRC_WRITERS, slack, slack_zip, telegram, discord, discord_csv, matrix, csv_table, jsonl_table]
