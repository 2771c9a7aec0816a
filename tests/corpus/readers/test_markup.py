"""What holds for every HTML export."""

import html
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mars_corpus.errors import MarsError
from mars_corpus.readers import logfile, markup
from tests.support.commands import previewed, refuses
from tests.support.formats import read_chat
from tests.support.logs import write
from tests.support.pages import discord_group, discord_page, telegram_message, telegram_page


def telegram(*texts):
    return telegram_page("messages.html", *(telegram_message(at, "ann", text) for at, text in enumerate(texts, 1)))


def discord(*texts):
    return discord_page("help.html", *(discord_group("ann", (at, text)) for at, text in enumerate(texts)))


PAGES = pytest.mark.parametrize("page", [telegram, discord])


@PAGES
def test_a_page_is_read_in_pieces_whatever_its_texts_hold(page, monkeypatch):
    monkeypatch.setattr(logfile, "BLOCK_CHARACTERS", 97)
    texts = [f'ё {at} <div class="message chatlog__message-group"> </html>' for at in range(40)]
    assert previewed(page(*map(html.escape, texts)), "--include-private", keys="text") == texts


@PAGES
def test_a_page_that_is_cut_short_is_refused(page):
    path = page("one", "two words")
    write(path, path.read_text().partition(" words")[0])
    assert "is cut short" in refuses("mars-corpus", "preview", path)


@PAGES
def test_a_message_past_the_limits_is_refused(page, monkeypatch):
    assert "depth" in refuses("mars-corpus", "preview", page("<b>" * 30_000))
    monkeypatch.setattr(markup, "MAX_RECORD_CHARACTERS", 5_000)
    assert "over the limit of 5,000" in refuses("mars-corpus", "preview", page("x" * 6_000))


@PAGES
@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    edits=st.lists(
        st.tuples(st.floats(0, 1), st.integers(0, 9), st.sampled_from(["", "9" * 30, '"', "<", "</div>", "\0", "<?"])),
        max_size=4,
    )
)
def test_a_damaged_page_is_read_or_refused_but_never_crashes(page, edits):
    path = page("one", "<a href='tel:1'>two</a>")
    content = path.read_text()
    for place, length, inserted in edits:
        at = int(place * len(content))
        content = content[:at] + inserted + content[at + length :]
    with suppress(MarsError):
        assert len(read_chat(write(path, content), include_private=True)[0]) <= 2
