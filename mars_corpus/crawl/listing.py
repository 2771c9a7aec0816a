"""The site's index pages. Only links that lead one step down are read, so nothing can point elsewhere."""

import re
from contextlib import suppress
from urllib.parse import unquote, urljoin, urlsplit

from bs4 import BeautifulSoup, SoupStrainer

LOG_NAME = re.compile(r"#[^/\\\x00-\x1f\x7f]{1,200}\.txt")


def children(url: str, page: bytes) -> dict[str, str]:
    """The name and address of each entry of the folder at `url`. A folder's name ends in a slash."""
    here, found = urlsplit(url), {}
    for link in BeautifulSoup(page.decode(errors="replace"), "html.parser", parse_only=SoupStrainer("a")).find_all("a"):
        with suppress(ValueError):
            target = urlsplit(urljoin(url, str(link.get("href", ""))))
            if target.netloc == here.netloc and target.path.startswith(here.path) and not target.query:
                tail = target.path.removeprefix(here.path)
                found[unquote(tail)] = url + tail
    return dict(sorted(found.items()))


def folders(url: str, page: bytes, digits: int) -> list[int]:
    names = (name.removesuffix("/") for name in children(url, page))
    return sorted({int(name) for name in names if re.fullmatch(f"[0-9]{{{digits}}}", name)})


def logs(url: str, page: bytes) -> dict[str, str]:
    return {name: address for name, address in children(url, page).items() if LOG_NAME.fullmatch(name)}


def looks_like_index(page: bytes) -> bool:
    """An error page sent with status 200 must not pass for a folder with nothing in it."""
    return bool(re.search(rb"(?i)index of|parent directory|href=.?(?:\.\./|%23|\d\d)", page))


def looks_like_log(body: bytes) -> bool:
    """No log line starts as a web page does."""
    return not body[:200].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")
