"""HTML exports, as Telegram Desktop and DiscordChatExporter write them."""

from datetime import UTC, datetime, timedelta

from tests.support.logs import write

START = datetime(2024, 1, 31, 18, 0, tzinfo=UTC)


def telegram_message(number, sender, markup, reply=None, colour=1, time="31.01.2024 18:00:00 UTC+00:00", forward=False):
    """Without a `sender`, it is joined to the message before."""
    avatar = f'<div class="pull_left userpic_wrap"><div class="userpic userpic{colour}"></div></div>' if sender else ""
    name = f'<div class="from_name">\n{sender} \n</div>' if sender else ""
    link = f'<div class="reply_to details">In reply to <a href="#go_to_message{reply}">this message</a></div>'
    said = f'{link if reply else ""}<div class="text">\n{markup}\n  </div>'
    if forward:
        said = f'<div class="forwarded body"><div class="from_name">News</div>{said}</div>'
    return (
        f'<div class="message default clearfix{"" if sender else " joined"}" id="message{number}">{avatar}'
        f'<div class="body"><div class="pull_right date details" title="{time}"></div>{name}{said}</div></div>\n'
    )


def telegram_service(number, text):
    return f'<div class="message service" id="message{number}"><div class="body details">\n{text}\n</div></div>\n'


def telegram_page(path, *records):
    return write(
        path,
        '<!DOCTYPE html>\n<html><head><title>Exported Data</title></head><body><div class="page_wrap">'
        '<div class="page_header"><div class="content"><div class="text bold">\nMakers\n</div></div></div>'
        f'<div class="page_body chat_page"><div class="history">{telegram_service(-1, "31 January 2024")}'
        f"{''.join(records)}</div></div></div></body></html>",
    )


def discord_id(minute):
    since_2015 = START + timedelta(minutes=minute) - datetime(2015, 1, 1, tzinfo=UTC)
    return str(since_2015 // timedelta(milliseconds=1) << 22)


def discord_group(author, *said, reply=None, user_id=None, bot=False, old=False):
    """`said` holds (minute, markup), and `reply` is (minute, author)."""
    title = f'title="{author}" data-user-id={user_id or sum(author.encode())}>{author.title()}</span>'
    onclick = reply and f"""onclick="scrollToMessage(event,'{discord_id(reply[0])}')">earlier words</span>"""
    if old:
        heading = f'<span class="chatlog__author-name" {title}' + '<span class="chatlog__bot-tag">BOT</span>' * bot
        if reply:
            heading += f'<span class="chatlog__reference-name" title="{reply[1]}">{reply[1]}</span>'
            heading += f'<span class="chatlog__reference-link" {onclick}'
        messages = "".join(
            f'<div class="chatlog__message " data-message-id="{discord_id(minute)}">\n <div class="chatlog__content">\n'
            f'  <div class="markdown">\n   <span class="preserve-whitespace">{markup}</span>\n'
            '   <span class="chatlog__edited-timestamp">(edited)</span>\n  </div>\n </div>\n</div>\n'
            for minute, markup in said
        )
        return f'<div class="chatlog__message-group">\n<div class="chatlog__messages">{heading}{messages}</div></div>\n'

    heading = f"<span class=chatlog__author {title}" + "<span class=chatlog__author-tag>BOT</span>" * bot
    heading += '<span class=chatlog__timestamp title="2024年1月31日 下午6:00">今天</span>'
    if reply:
        heading += f'<div class=chatlog__reply-author title="{reply[1]}">{reply[1].title()}</div>'
        heading += f"<span class=chatlog__reply-link {onclick}"
    messages = "".join(
        f"<div class=chatlog__message-container data-message-id={discord_id(minute)}>{'' if at else heading}"
        f'<div class="chatlog__content chatlog__markdown"><span class=chatlog__markdown-preserve>{markup}</span>'
        "<span class=chatlog__edited-timestamp>(edited)</span></div><div class=chatlog__embed>a preview</div></div>"
        for at, (minute, markup) in enumerate(said)
    )
    return f"<div class=chatlog__message-group>{messages}</div>\n"


def discord_page(path, *groups, server="Makers", place="Text channels / help"):
    return write(
        path,
        "<!DOCTYPE html><html lang=en><head><style>.chatlog__message-group{margin:0}</style></head><body>"
        f"<div class=preamble><div class=preamble__entry>{server}</div><div class=preamble__entry>{place}</div></div>"
        f'<div class="chatlog">{"".join(groups)}</div><div class=postamble></div>',
    )
