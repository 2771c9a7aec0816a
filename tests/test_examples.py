"""The example bots get their libraries' own objects, made from what the platforms send. Nothing is connected."""

import asyncio
import json
import runpy
from itertools import count
from pathlib import Path

import discord
import pytest
from telegram import Update
from telegram.ext import Application
from telegram.request import BaseRequest

EXAMPLES = Path(__file__).parents[1] / "examples"
BOT, ANN, BOB, IMPOSTOR, OTHER_BOT = range(900_000_000_000_000_001, 900_000_000_000_000_006)
NAMES = {BOT: "Assistant", ANN: "Ann", BOB: "Bob", IMPOSTOR: "nova", OTHER_BOT: "Dice"}
CHAT = 7


class Platform:
    """`answered` has the ids of the messages that the bot replied to, and `sent` those of its replies."""

    def __init__(self, example):
        self.example, self.ids = runpy.run_path(str(EXAMPLES / example)), count(1_300_000_000_000_000_000)
        self.records, self.answered, self.sent = {}, [], []

    @property
    def turns(self):
        return [
            (turn["speaker"], turn["addressee"], turn["text"]) for turn in self.example["rooms"][CHAT].state()["turns"]
        ]

    def new(self, author, text, reply_to=None):
        id = next(self.ids)
        self.records[id] = self.record(id, author, text, reply_to)
        return id

    def replied(self, text, reply_to):
        self.answered.append(reply_to)
        self.sent.append(self.new(BOT, text, reply_to))
        return self.records[self.sent[-1]]


class Discord(Platform):
    def __init__(self):
        super().__init__("discord_bot.py")
        self.client = self.example["client"]
        self.state = self.client._connection
        self.state.user = discord.ClientUser(state=self.state, data=self.user(BOT))
        channel = {"id": CHAT, "type": 0, "name": "general", "position": 0}
        self.state._add_guild_from_data({"id": 1, "name": "ours", "channels": [channel]})
        self.client.http.send_message, self.client.on_error = self.send_message, self.on_error

    def user(self, id):
        return {"id": id, "username": NAMES[id], "discriminator": "0", "avatar": None, "bot": id in (BOT, OTHER_BOT)}

    def mention(self, id):
        return f"<@{id}>"

    def record(self, id, author, text, reply_to):
        record = {"id": id, "channel_id": CHAT, "guild_id": 1, "type": 0, "author": self.user(author), "content": text}
        record["mentions"] = [self.user(one) for one in NAMES if self.mention(one) in text]
        if reply_to:
            reference = {"message_id": reply_to, "channel_id": CHAT}
            record |= {"type": 19, "message_reference": reference, "referenced_message": self.records[reply_to]}
        return record

    async def send_message(self, channel, *, params):
        record = self.replied(params.payload["content"], params.payload["message_reference"]["message_id"])
        self.state.parsers["MESSAGE_CREATE"](record)
        return record

    async def on_error(self, *_):
        raise

    def receive(self, event, data):
        async def handle():
            self.client.loop = asyncio.get_running_loop()
            self.state.parsers[event](data)
            while handlers := asyncio.all_tasks() - {asyncio.current_task()}:
                await asyncio.gather(*handlers)

        asyncio.run(handle())

    def say(self, *message):
        self.receive("MESSAGE_CREATE", self.records[id := self.new(*message)])
        return id

    def edit(self, id, text):
        self.receive("MESSAGE_UPDATE", self.records[id] | {"content": text})

    def delete(self, id):
        self.receive("MESSAGE_DELETE", {"id": id, "channel_id": CHAT, "guild_id": 1})


class Telegram(Platform, BaseRequest):
    read_timeout = None

    def __init__(self):
        super().__init__("telegram_bot.py")
        self.application = Application.builder().token("1:none").request(self).updater(None).build()
        self.application.add_handlers(self.example["HANDLERS"])
        self.application.add_error_handler(self.on_error)
        self.errors = []

    def user(self, id):
        return {"id": id, "first_name": NAMES[id], "username": f"u{id}", "is_bot": id in (BOT, OTHER_BOT)}

    def mention(self, id):
        return f"@u{id}"

    def record(self, id, author, text, reply_to):
        record = {"message_id": id, "date": 1_800_000_000, "chat": {"id": CHAT, "type": "supergroup"}, "text": text}
        if text.startswith("/"):
            record["entities"] = [{"type": "bot_command", "offset": 0, "length": len(text.split()[0])}]
        return record | {"from": self.user(author), "reply_to_message": self.records.get(reply_to)}

    async def do_request(self, url, method, request_data=None, **_):
        if url.endswith("/getMe"):
            result = self.user(BOT)
        else:
            sent = request_data.parameters
            result = self.replied(sent["text"], sent["reply_parameters"]["message_id"])
        return 200, json.dumps({"ok": True, "result": result}).encode()

    async def initialize(self):
        pass

    shutdown = initialize

    async def on_error(self, update, context):
        self.errors.append(context.error)

    def receive(self, kind, record):
        async def handle():
            async with self.application as application:
                await application.process_update(Update.de_json({"update_id": 1, kind: record}, application.bot))

        asyncio.run(handle())
        assert not self.errors

    def say(self, *message):
        self.receive("message", self.records[id := self.new(*message)])
        return id

    def edit(self, id, text):
        self.receive("edited_message", self.records[id] | {"text": text})

    def delete(self, id):
        self.say(self.records[id]["from"]["id"], "/forget", id)


@pytest.fixture(params=[Discord, Telegram])
def chat(request):
    return request.param()


def test_the_bot_answers_mentions_and_replies_and_hears_itself(chat):
    question = chat.say(ANN, f"{chat.mention(BOT)} is it raining?")
    chat.say(BOB, "take an umbrella", question)
    follow_up = chat.say(ANN, "and tomorrow?", chat.sent[0])
    assert chat.answered == [question, follow_up]
    assert chat.turns == [
        ("Ann", "Nova", "is it raining?"),
        ("Nova", "Ann", "You called?"),
        ("Bob", "Ann", "take an umbrella"),
        ("Ann", "Nova", "and tomorrow?"),
        ("Nova", "Ann", "You called?"),
    ]


def test_the_bot_answers_a_reply_to_what_it_said_before_it_started(chat):
    reply = chat.say(ANN, "thanks", chat.new(BOT, "it is raining"))
    assert chat.answered == [reply]


def test_the_bot_answers_neither_another_bot_nor_a_reply_to_its_namesake(chat):
    chat.say(OTHER_BOT, f"{chat.mention(BOT)} rolled a 6")
    namesake = chat.say(IMPOSTOR, "well done", chat.say(OTHER_BOT, "and a 5"))
    chat.say(ANN, "who are you?", namesake)
    assert chat.answered == []


def test_edits_and_deletions_reach_the_room(chat):
    first = chat.say(OTHER_BOT, "my wifi drops")
    second = chat.say(BOB, "which card?", first)
    chat.edit(first, "my cable drops")
    chat.delete(second)
    assert [text for *_, text in chat.turns] == ["my cable drops", ""]


def test_discord_names_other_people_and_deletes_in_bulk():
    chat = Discord()
    ids = [chat.say(OTHER_BOT, "my wifi drops"), chat.say(BOB, f"<@{OTHER_BOT}> which card?")]
    assert chat.turns[1] == ("Bob", "Dice", "which card?")
    chat.receive("MESSAGE_DELETE_BULK", {"ids": ids, "channel_id": CHAT, "guild_id": 1})
    assert [text for *_, text in chat.turns] == ["", ""]


def test_telegram_hears_commands_ignores_a_topics_opening_and_lets_only_the_author_forget():
    chat = Telegram()
    topic = chat.new(BOT, "")
    chat.records[topic]["forum_topic_created"] = {"name": "weather", "icon_color": 0}
    first = chat.say(OTHER_BOT, "it is raining", topic)
    chat.say(BOB, "/forget", first)
    assert chat.turns == [("Dice", None, "it is raining")]
    command = chat.say(ANN, f"/ask{chat.mention(BOT)} is it?", first)
    assert chat.answered == [command]
