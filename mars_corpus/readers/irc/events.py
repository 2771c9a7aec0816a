"""The lines of an IRC log that nobody said, and what they tell of its people and of its being a channel."""

import re

from mars_corpus.messages import Log

MODES = " @+%~&!"
NICK = r"[^\s:(),]++"
EVENT = re.compile(
    r"\s*+(?:(?P<system>-!-|\*\*\*|===|-->|<--|---|Nick change:)|(?P<action>\*|Action:)|(?P<notice>-(?=\S+-\s|\S+:)))?"
    rf"\s*+(?:(?:Joins|Parts|Quits): )?(?P<nick>{NICK})"
)
RENAME = re.compile(
    rf"(?P<old>{NICK})(?: [(\[]\S+[)\]])? (?:is now known as|heißt jetzt|ist nun bekannt als|->) (?P<new>{NICK})\s*$"
)
HOST = re.compile(r" [(\[]\S+@\S+[)\]]")
IN_A_CHANNEL = re.compile(
    r"(?:Joins|Parts): |[)\]] has (?:joined|left)\b|(?:joined|has left|[Nn]ow talking (?:in|on)|Topic for|mode/)\s*[#&]"
)


def note_event(text: str, log: Log) -> str:
    """Adds what the text after a line's time shows to the log. Returns the kind of line."""
    event = EVENT.match(text)
    if not event:
        return "not understood"
    if event["notice"]:
        return "notice"
    rename = RENAME.match(text, event.start("nick"))
    is_rename = rename and ("->" not in text or event["system"] == "Nick change:")
    is_in_channel = IN_A_CHANNEL.search(text)
    if rename and is_rename and rename["old"] != "You":
        log.renames.append((rename["old"].lstrip(MODES), rename["new"]))
        log.bystanders.update(log.renames[-1])
    elif event["action"] or HOST.search(text) or re.match(r" (?:has )?(?:joined|left|quit)", text[event.end() :]):
        log.bystanders.add(event["nick"].lstrip(MODES))
    if is_in_channel:
        log.access = "public"
    if event["system"] or is_rename or is_in_channel or HOST.search(text):
        return "system line"
    return "action" if event["action"] else "not understood"
