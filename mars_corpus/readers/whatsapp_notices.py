"""What WhatsApp itself writes under a person's name: for an attachment, a place, a poll, a call or a deleted message.

Marks and brackets show most of it in any language. The rest is Android's plain sentences, which are listed.
"""

import re
from functools import cache
from importlib.resources import files

NOT_TYPED = "\u200e"  # iOS puts this before whatever the app wrote, and Android before a file's name
FILE_ENDING = r"jpe?g|png|gif|webp|mp[34]|m4a|aac|opus|ogg|wav|3gp|mov|vcf|pdf|docx?|xlsx?|pptx?|txt|csv|zip|apk"
ATTACHMENT = re.compile(  # a line of its own, with any caption below it
    rf"(?:{NOT_TYPED}*<[^<>\n]{{3,80}}>"
    rf"|(?:{NOT_TYPED}[^\n]{{1,200}}|\S{{1,200}})\.(?i:{FILE_ENDING}) ?[(（][^\W\d][^()\n]{{1,30}}[)）])(?:\n|$)"
)
TYPED_TAG = re.compile(r"<(?:[a-z/!?@#:]|\d)[ -~]*>\n")  # as in pasted HTML
EDITED = re.compile(rf" (?P<mark>{NOT_TYPED})?<(?P<note>[^\x00-@\[-\x7f][^\x00-\x1f!-&(-,/-@\[-`{{-\x7f]{{2,60}})>$")
PLACE = re.compile(r"[^:\n]{1,30}[:：] ?https://maps\.google\.com/\?q=[-\d.,]+")
POLL = re.compile(r"[^\sa-z\d:]{2,20} ?:\n[^\n]+(?:\n[^\sa-z\d:]{2,20} ?: [^\n]+ \([^()\n]*\d[^()\n]*\)){2,}\s*")
ENDS_AS_NOTICE = re.compile(r"(?:[\w.。।\"”»'’>\u0900-\u0e7f]|\w\))$")
OMITTED = re.compile(r"(?:image|video|audio|sticker|GIF|document|Contact card) omitted|\w+ weggelassen|null")


def what_was_typed(text: str, is_ios: bool, has_attachment: bool) -> str:
    """The text less the app's words. It is empty if they are all that it has."""
    edited = text.rstrip("\n").endswith(">") and EDITED.search(text[-70:])
    if edited and (edited["mark"] or _is_note(edited["note"])):
        text = text.removesuffix(edited[0])
    if is_ios and _is_marked_notice(text):
        return ""
    if is_ios and has_attachment and NOT_TYPED in text:
        text = text.partition(NOT_TYPED)[0]  # a caption, or a document's name
        return "" if re.search(rf"\.(?:{FILE_ENDING})(?: •)? ?$", text[-10:]) else text.strip()
    if (attachment := ATTACHMENT.match(text)) and not TYPED_TAG.match(text):
        text = text[attachment.end() :]
    plain = text.replace(NOT_TYPED, "").strip()
    is_notice = _key(plain) in _sentences() or OMITTED.fullmatch(plain)
    is_place_or_poll = ("?q=" in plain and PLACE.fullmatch(plain)) or (":\n" in plain and POLL.fullmatch(plain))
    return "" if is_notice or is_place_or_poll else plain


def _is_marked_notice(text: str) -> bool:
    """The mark also gets into typed text, so a question, a mention or chatty punctuation outweighs it."""
    if not text.startswith(NOT_TYPED) or text[1:2] == "@" or not ENDS_AS_NOTICE.search(text[-2:]):
        return False
    return ", " not in text or text.endswith(".") or f", {NOT_TYPED}" in text


def _is_note(note: str) -> bool:
    """Whether it is a sentence such as `This message was edited`, and no placeholder such as `Your name`."""
    return len(note.split()) >= 3 or not note.isascii() or "edit" in note


def _key(sentence: str) -> str:
    return sentence.rstrip(".。।۔ ").casefold()


@cache
def _sentences() -> frozenset[str]:
    lines = files("mars_corpus").joinpath("data/whatsapp.txt").read_text("utf-8").splitlines()
    return frozenset(_key(sentence) for line in lines if not line.startswith("#") for sentence in line.split(" | "))
