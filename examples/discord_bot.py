"""A Discord bot that answers when it is spoken to.

    pip install "discord.py>=2.5"
    DISCORD_TOKEN=... python examples/discord_bot.py

Turn on the Message Content intent in Discord's developer portal, so that the bot sees the whole chat.
"""

import os
from collections import defaultdict

import discord

from mars_model import Threader

NAME, ALIASES = "Nova", ["ノヴァ"]

threader = Threader.from_pretrained()
client = discord.Client(intents=discord.Intents.default() | discord.Intents(message_content=True))
rooms = defaultdict(lambda: threader.room(bot=NAME, aliases=[*ALIASES, client.user.display_name]))  # by channel


def name_of(user):
    """As the chat shows it. Nobody else passes for the bot."""
    if user == client.user:
        return NAME
    return str(user.id) if user.display_name.lstrip("@").lower() == NAME.lower() else user.display_name


@client.event
async def on_message(message):
    """Discord sends the bot's own messages too, and the room needs them."""
    replied_to = message.reference and message.reference.resolved
    is_reply_to_bot = isinstance(replied_to, discord.Message) and replied_to.author == client.user
    answer = rooms[message.channel.id].add(
        {
            "id": message.id,
            "speaker": name_of(message.author),
            "text": message.clean_content,  # with @ann in place of <@123>
            "time": message.created_at.isoformat(),
            "reply_to": message.reference and message.reference.message_id,
            "addressee": NAME if client.user in message.mentions or is_reply_to_bot else None,
        }
    )
    if answer["for_bot"] and not message.author.bot:  # two bots would answer each other for ever
        await message.reply("You called?")  # your assistant's answer goes here


@client.event
async def on_raw_message_edit(event):
    rooms[event.channel_id].edit(event.message_id, event.message.clean_content)


@client.event
async def on_raw_message_delete(event):
    rooms[event.channel_id].delete(event.message_id)


@client.event
async def on_raw_bulk_message_delete(event):
    for message_id in event.message_ids:
        rooms[event.channel_id].delete(message_id)


if __name__ == "__main__":
    client.run(os.environ["DISCORD_TOKEN"])
