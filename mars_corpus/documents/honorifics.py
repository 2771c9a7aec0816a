"""Words that stand beside a name when its bearer is spoken to: 田中さん, 민수 씨, 小王, Ahmet Bey, Pak Budi."""

import re
from collections.abc import Iterator

from mars_corpus.documents.masks.rule import UNSPACED

# With these, a space or an exclamation mark sets an address off as well as a comma does.
JOINED_AFTER = (
    "さん|サン|ちゃん|くん|君|さま|様|氏|殿|先生|せんせい|先輩|せんぱい|社長|部長|課長|たん"
    "|선생님|선배님|팀장님|대표님|과장님|부장님|님|씨|선배|언니|누나|오빠|형님|형|아|야"
    "|女士|小姐|老师|老師|同学|同學|师傅|師傅|经理|經理|前辈|前輩|大佬|大神|大大|老板|老闆|总|總|兄|哥哥|姐姐|哥|姐|桑|酱|醬"
)
AFTER = (
    "san|sama|kun|chan|sensei|senpai|nim|ssi|ji|jee|bhai|sir|madam|garu|जी|भाई|सर|ভাই|দা|bey|hanım|abi|abla|hoca|hocam|ơi"
    "|úr|jan|جان|خانم|صاحب|ครับ|ค่ะ|คะ"
)
JOINED_BEFORE = "小|老|阿|คุณ|พี่|น้อง|อาจารย์"
BEFORE = (
    "mr|mrs|ms|miss|dr|prof|herr|frau|monsieur|madame|mme|señor|señora|sr|sra|don|doña|senhor|senhora|dona|signor|signora|meneer|mevrouw"
    "|pani|panie|pane|paní|господин|госпожа|пане|пані|κύριε|κυρία|sayın|pak|bu|ibu|mas|mbak|kak|bang|anh|chị|em|bạn|thầy"
    "|cô|kuya|ate|يا|أستاذ|استاذ|أخي|دكتور|آقای|خانم|श्री"
)
OPENING = re.compile(r"@?([^,:;，：；、،؛!?！？\n]{2,40}+)[,:;，：；、،؛]\s*+(?=.)")
UNSPACED_OPENING = re.compile(rf"@?([^,:;，：；、\n]{{1,40}}?) ?(?:{JOINED_AFTER})[\s!！?？~〜～。]++(?=.)")
UNSPACED_EARLY = re.compile(rf"[^{UNSPACED}]{{0,42}}+[{UNSPACED}]")  # a quick test for the above
TITLE = re.compile(rf"(?:{BEFORE})\.? |{JOINED_BEFORE}")
SUFFIX = re.compile(rf"(?:[ -](?:{AFTER})| ?(?:{JOINED_AFTER}))$")
AFTER_MENTION = re.compile(rf"(?: ?(?:{JOINED_AFTER})|-(?:{AFTER}))(?!\w)| ?(?:さん|ちゃん)")
UNSPACED_FULL_NAME = re.compile(rf"[{UNSPACED}]{{3,5}}")
TITLES = f"{BEFORE}|{JOINED_BEFORE}".split("|")
SPACED_WORDS = frozenset(f"{BEFORE}|{AFTER}".split("|"))
STARTS, ENDS = tuple(JOINED_BEFORE.split("|")), tuple(JOINED_AFTER.split("|"))


def polite_openings(text: str) -> Iterator[tuple[str, int]]:
    """Each name, in lower case, that the text may begin by addressing politely, and where the rest starts."""
    if opening := OPENING.match(text):
        words = opening[1].lower().rstrip()
        if _has_honorific(words):
            yield from ((name, opening.end()) for name in _without_honorifics(words))
    if not text.isascii() and UNSPACED_EARLY.match(text) and (opening := UNSPACED_OPENING.match(text)):
        yield opening[1].lower(), opening.end()


def short_names(name: str) -> list[str]:
    """What an honorific may be added to, in place of the whole name: a family name or a given one."""
    if not name.isascii() and UNSPACED_FULL_NAME.fullmatch(name):
        return [name[:2], name[-2:]]
    words = name.split()
    return [words[0], words[-1]] if len(words) > 1 else []


def _has_honorific(words: str) -> bool:
    """A quick test, since many messages have a comma after a few words."""
    if not words.isascii() and (words.startswith(STARTS) or words.endswith(ENDS)):
        return True
    return not SPACED_WORDS.isdisjoint(words.replace("-", " ").replace(".", " ").split())


def _without_honorifics(words: str) -> Iterator[str]:
    title, suffix = TITLE.match(words), SUFFIX.search(words)
    if suffix:
        yield words[: suffix.start()]
    if title:
        yield words[title.end() :].lstrip()
    if title and suffix:
        yield words[title.end() : suffix.start()]
