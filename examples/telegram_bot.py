"""A Telegram bot that answers when it is spoken to.

    pip install "python-telegram-bot>=22"
    TELEGRAM_TOKEN=... python examples/telegram_bot.py

Turn off the bot's privacy mode with BotFather's /setprivacy, so that it sees the whole chat.
"""

import os

from telegram.ext import Application, CommandHandler, MessageHandler, filters

from mars_model import Threader

NAME, ALIASES = "Nova", ["Нова"]

threader = Threader.from_pretrained()
rooms = {}  # by chat


def room_of(message):
    if message.chat_id not in rooms:
        rooms[message.chat_id] = threader.room(bot=NAME, aliases=[*ALIASES, message.get_bot().username])
    return rooms[message.chat_id]


def name_of(user, bot):
    """As the chat shows it. Nobody else passes for the bot."""
    if user.id == bot.id:
        return NAME
    return str(user.id) if user.full_name.lstrip("@").lower() == NAME.lower() else user.full_name


def add(message):
    bot, parent = message.get_bot(), message.reply_to_message
    if parent and parent.forum_topic_created:  # in a topic, every message replies to the topic's opening
        parent = None
    return room_of(message).add(
        {
            "id": message.id,
            "speaker": name_of(message.from_user, bot),
            "text": message.text or message.caption,
            "time": message.date.isoformat(),
            "reply_to": parent and parent.id,
            "addressee": NAME if parent and parent.from_user.id == bot.id else None,
        }
    )


async def on_message(update, context):
    if add(update.message)["for_bot"] and not update.message.from_user.is_bot:
        sent = await update.message.reply_text("You called?")  # your assistant's answer goes here
        add(sent)  # Telegram does not send a bot its own messages, and the room needs them


async def on_edit(update, context):
    message = update.edited_message
    room_of(message).edit(message.id, message.text or message.caption)


async def on_forget(update, context):
    """Telegram tells no bot of a deletion in a group. So people reply /forget to a message of their own."""
    parent = update.message.reply_to_message
    if parent and parent.from_user == update.message.from_user:
        room_of(parent).delete(parent.id)


HANDLERS = [
    CommandHandler("forget", on_forget, filters.UpdateType.MESSAGE),
    MessageHandler(filters.UpdateType.MESSAGE & ~filters.StatusUpdate.ALL, on_message),
    MessageHandler(filters.UpdateType.EDITED_MESSAGE, on_edit),
]

if __name__ == "__main__":
    application = Application.builder().token(os.environ["TELEGRAM_TOKEN"]).build()
    application.add_handlers(HANDLERS)
    application.run_polling()
