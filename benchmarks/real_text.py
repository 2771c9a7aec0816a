"""Inputs of any size and format, from real chat. Each copy is changed, so that no text or document repeats."""

import csv
import json
import re
from datetime import UTC, datetime
from itertools import count, groupby, islice
from zlib import crc32

from tests.support.logs import write


def copy_logs(logs, into, years_later, pattern="*/*/*/*.txt"):
    """Of Ubuntu's site."""
    for path in logs.glob(pattern):
        year, *rest = path.relative_to(logs).parts
        changed = re.sub(rb"(?m)^(\[.{5}\] <[^>\n]+> .*\S)$", rb"\1 %d" % years_later, path.read_bytes())
        write(into.joinpath(str(int(year) + years_later), *rest), changed)


def rows_of(table, total):
    """So many rows of one channel, from a JSON Lines table with the columns of `replies`.

    The copies follow one another up to the table's own time, since readers drop what lies years ahead.
    """
    rows = list(map(json.loads, table.read_bytes().splitlines()))
    speakers = {row["id"]: row["speaker"] for row in rows}
    start, end = (datetime.fromisoformat(row["time"]).replace(tzinfo=UTC) for row in (rows[0], rows[-1]))

    def copies():
        for copy in count():
            earlier_by = (total // len(rows) - copy) * (end - start)
            for row in rows:
                yield {
                    "channel": "#help",
                    "id": f"{copy + 1}{row['id']}",
                    "time": datetime.fromisoformat(row["time"]).replace(tzinfo=UTC) - earlier_by,
                    "speaker": row["speaker"],
                    "text": f"{row['text']} {copy}",
                    "reply_to": row.get("reply_to") and f"{copy + 1}{row['reply_to']}",
                    "addressee": speakers.get(row.get("reply_to")),
                }

    return list(islice(copies(), total))


def jsonl(folder, rows):
    return write(folder / "help.jsonl", [json.dumps(row, ensure_ascii=False, default=str) for row in rows])


def table(folder, rows):
    with (folder / "help.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return folder / "help.csv"


def telegram(folder, rows):
    records = [
        {
            "id": int(row["id"]),
            "type": "message",
            "date": f"{row['time']:%Y-%m-%dT%H:%M:%S}",
            "date_unixtime": f"{row['time'].timestamp():.0f}",
            "from": row["speaker"],
            "from_id": f"user{_account(row)}",
            **({"reply_to_message_id": int(row["reply_to"])} if row["reply_to"] else {}),
            "text": row["text"],
            "text_entities": [{"type": "plain", "text": row["text"]}],
        }
        for row in rows
    ]
    return _json(folder / "result.json", {"name": "Help", "type": "public_supergroup", "id": 1, "messages": records})


def discord(folder, rows):
    records = [
        {
            "id": row["id"],
            "type": "Reply" if row["reply_to"] else "Default",
            "timestamp": row["time"].isoformat(),
            "content": row["text"],
            "author": {"id": _account(row), "name": row["speaker"], "nickname": row["speaker"], "isBot": False},
            **({"reference": {"messageId": row["reply_to"]}} if row["reply_to"] else {}),
        }
        for row in rows
    ]
    channel = {"id": "7", "type": "GuildTextChat", "name": "help"}
    return _json(folder / "help.json", {"guild": {"id": "5"}, "channel": channel, "messages": records})


def slack(folder, rows, has_mentions=False):
    """Slack records a mention as markup with the person's id. Without `has_mentions`, names are only typed."""
    text_of = _with_mention if has_mentions else _typed
    names = {f"U{_account(row)}": row["speaker"] for row in rows}
    _json(folder / "slack/users.json", [{"id": key, "name": name} for key, name in names.items()])
    _json(folder / "slack/channels.json", [{"id": "C1", "name": "help"}])
    for day, of_day in groupby(rows, lambda row: row["time"].date()):
        records = [
            {"type": "message", "user": f"U{_account(row)}", "ts": str(row["time"].timestamp()), "text": text_of(row)}
            for row in of_day
        ]
        _json(folder / f"slack/help/{day}.json", records)
    return folder / "slack"


def matrix(folder, rows):
    events = [{"type": "m.room.join_rules", "content": {"join_rule": "public"}}]
    for row in rows:
        reply = {"m.relates_to": {"m.in_reply_to": {"event_id": f"${row['reply_to']}"}}} if row["reply_to"] else {}
        events.append(
            {
                "type": "m.room.message",
                "sender": f"@u{_account(row)}:example.org",
                "event_id": f"${row['id']}",
                "origin_server_ts": 1000 * int(row["time"].timestamp()),
                "content": {"msgtype": "m.text", "body": row["text"], **reply},
            }
        )
    return _json(folder / "export.json", {"room_name": "#help", "messages": events})


def whatsapp(folder, rows):
    lines = [f"{row['time']:%d/%m/%Y, %H:%M} - {row['speaker']}: {_typed(row)}" for row in rows]
    return write(folder / "WhatsApp Chat with help.txt", lines)


def weechat(folder, rows):
    lines = []
    for row in rows:
        nick, addressee = (re.sub(r"\W", "_", name or "")[:30] for name in (row["speaker"], row["addressee"]))
        address = f"{addressee}: " if addressee else ""
        lines.append(f"{row['time']:%Y-%m-%d %H:%M:%S}\t{nick}\t{address}{' '.join(row['text'].split())}")
    return write(folder / "irc.libera.#help.weechatlog", lines)


def _account(row, role="speaker"):
    return str(crc32(row[role].encode()))


def _with_mention(row):
    return f"<@U{_account(row, 'addressee')}> {row['text']}" if row["addressee"] else row["text"]


def _typed(row):
    return f"@{row['addressee']} {row['text']}" if row["addressee"] else row["text"]


def _json(path, value):
    return write(path, json.dumps(value, ensure_ascii=False, indent=1))
