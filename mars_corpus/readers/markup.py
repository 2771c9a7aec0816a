"""What the HTML exports share: parsing a page a piece at a time, and turning markup back into what was typed."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from mars_corpus.errors import MarsError
from mars_corpus.readers.logfile import LogFile

MAX_RECORD_CHARACTERS = 8_000_000
PAGE_START = re.compile(r"\s*<(?:!doctype html|html|!--)", re.IGNORECASE)
END_MARK = "mars-end"
BLOCKS = {"p", "div", "li", "tr", "h1", "h2", "h3", "h4", "h5", "h6"}
HIDDEN = "script"
Element = Any  # of lxml, which is imported only when there is HTML to read


def is_page(file: LogFile) -> bool:
    return bool(PAGE_START.match(file.head))


def pieces(file: LogFile, record_class: str) -> Iterator[Element]:
    """The page in parsed pieces, each of which ends before a `div` of that class.

    lxml's incremental parser keeps all that it was fed, so each piece is parsed by itself.
    """
    record_start = re.compile(rf"""<div\s+class=["']?{record_class}["'\s>]""")
    text = ""
    for block in file.blocks():
        text += block
        cut = max((match.start() for match in record_start.finditer(text)), default=0)
        if len(text) - cut > MAX_RECORD_CHARACTERS:
            raise MarsError(
                f"{file.path} has a message or a heading over the limit of {MAX_RECORD_CHARACTERS:,} characters. "
                "Export the chat as JSON, or move the file away."
            )
        if cut:
            yield _parsed(file, text[:cut])
            text = text[cut:]
    if "</html>" not in text and _ends_inside_an_element(file, text):
        raise MarsError(f"{file.path} is cut short. Export it again, or move it away.")
    yield _parsed(file, text)


def _ends_inside_an_element(file: LogFile, text: str) -> bool:
    mark = _parsed(file, f"{text}<div id={END_MARK}></div>").find(f".//div[@id='{END_MARK}']")
    return mark is None or mark.getparent().tag != "body"


def _parsed(file: LogFile, html: str) -> Element:
    try:
        return parse(html)
    except ValueError as error:
        raise MarsError(f"{file.path} cannot be read as HTML ({error}). Export it again, or move it away.") from None


def parse(html: str) -> Element:
    """Raises ValueError past the parser's limits, such as 256 elements within one another."""
    from lxml import etree

    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, collect_ids=False)
    root = etree.fromstring(f"<body>{html}".encode(errors="replace"), parser)
    if fatal := parser.error_log.filter_from_fatals():
        raise ValueError(fatal[0].message.partition(",")[0].strip())
    return root


def classes(element: Element) -> list[str]:
    return element.get("class", "").split()


def find_all(element: Element, *names: str) -> list[Element]:
    """The elements within this one that have any of these classes, in the page's order."""
    return list(_with_class(element, set(names)))


def find(element: Element, *names: str) -> Element | None:
    return next(_with_class(element, set(names)), None)


def _with_class(element: Element, names: set[str]) -> Iterator[Element]:
    """XPath would take twice as long."""
    return (one for one in element.iterdescendants("*") if not names.isdisjoint(classes(one)))


def label(element: Element) -> str:
    """A name or a heading, on one line."""
    return " ".join("".join(element.itertext()).split())


def typed_text(element: Element | None, tags: Mapping[str, str] | None = None) -> str:
    """Code gets back its backticks and a quotation its `>`, so that a name in either is not taken for a mention.

    `tags` gives the tag that a class stands for. Whatever stands for `HIDDEN` is left out.
    """
    return "" if element is None else _text(element, tags or {}, in_code=False).strip()


def _text(element: Element, tags: Mapping[str, str], in_code: bool) -> str:
    tag = next((tags[name] for name in classes(element) if name in tags), element.tag)
    if tag in (HIDDEN, "style"):
        return ""
    if tag == "br":
        return "" if (element.tail or "").startswith("\n") else "\n"
    if tag == "img":
        name = element.get("alt", "")
        return f":{name}:" if re.fullmatch(r"\w+", name, re.ASCII) else name

    parts = [element.text or ""]
    for child in element:
        parts += _text(child, tags, in_code or tag == "pre"), child.tail or ""
    text = "".join(parts)
    if tag == "a":
        return masked_link(element.get("href", ""), text)
    if tag == "pre":
        return f"```{text}```"
    if tag == "code" and not in_code:
        return f"`{text}`"
    if tag == "blockquote":
        text = quoted(text.strip())
    if tag == "blockquote" or tag in BLOCKS:
        return text if not text or text.endswith("\n") or (element.tail or "").startswith("\n") else f"{text}\n"
    return text


def quoted(text: str) -> str:
    return "\n".join(f"> {line}" for line in text.split("\n"))


def masked_link(target: str, text: str) -> str:
    """A link's text, or a mask where the platform has marked that text as a phone number or an e-mail address."""
    if target.startswith("tel:") and any(map(str.isdigit, text)):
        return "<phone>"
    if target.startswith("mailto:") and "@" in text:
        return "<email>"
    return text
