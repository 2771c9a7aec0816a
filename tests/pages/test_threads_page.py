"""The page of `threads`, in a real browser. Each chat has a channel and records its replies, so nothing is guessed."""

import json
from datetime import datetime, timedelta

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select

from tests.support.browser import DESKTOP, PHONE
from tests.support.commands import succeeds, wait_for
from tests.support.logs import write

HOSTILE = "</script><!--<script>document.title = 1</script><img src=x onerror=alert(1)> {{ 7 * 7 }}"
LONG = "the log says " + "nothing-of-note-" * 100 + " segfault"
CHATS = {
    "#arabic": [("سلمى", "كيف أغير كلمة المرور"), ("bob", "من الإعدادات!")],
    "#café": [("zoé", "Où est le Café Müller, près de Łódź?")],
    "#hostile": [("<b>eve", HOSTILE)],
    "#long": [("cyd", "who counts with me?"), *((("dee", "cyd")[at % 2], f"count {at}") for at in range(120))],
    "#paste": [("ann", LONG)],
    **{
        f"#room{at:02}": [("ann", f"why is printer {at} stuck?"), ("bob", f"its tray {at} is open"), ("ann", "thanks")]
        for at in range(55)
    },
}
NUMBERS = {channel: number for number, channel in enumerate(CHATS)}
sizes = pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])


@pytest.fixture(scope="session")
def page(shared_browser, tmp_path_factory):
    """A chat a day, from 1 January 2024."""
    rows = []
    for day, (channel, said) in enumerate(CHATS.items()):
        for at, (speaker, text) in enumerate(said):
            time = datetime(2024, 1, 1, 9) + timedelta(days=day, minutes=at)
            links = {"id": f"m{len(rows)}", "reply_to": f"m{len(rows) - 1}" if at else None}
            rows.append(json.dumps({"channel": channel, "time": str(time), "speaker": speaker, "text": text} | links))
    log = write(tmp_path_factory.mktemp("page") / "chat.jsonl", rows)
    succeeds("mars-model", "threads", log, "--html", log.with_name("page.html"))
    return log.with_name("page.html")


def listed(browser):
    return [int(text.partition("#")[2]) for text in browser.texts(".threads .tag")]


def press(browser, *keys):
    ActionChains(browser).send_keys(*keys).perform()


def shows(browser, title):
    return wait_for(lambda: browser.texts("h1") == [title], seconds=10)


def place(browser):
    return browser.execute_script("return [location.hash, Math.round(scrollY), document.activeElement.textContent]")


@sizes
def test_it_opens_on_an_overview_that_leads_to_the_threads(browser, page, size):
    browser.open(page, size=size)
    assert browser.texts(".tile")[:2] == ["60 Threads", "57 Answered questions"]
    assert NUMBERS["#café"] in listed(browser)
    assert len(browser.texts(".bars a")) == 60
    assert browser.texts(".pair .card:first-child tbody tr:first-child td")[:2] == ["Bbob", "56"]

    browser.one("a[href*='person=bob&answers=ann']").click()
    assert browser.texts("#status") == ["55 threads"]
    assert (browser.texts(".title")[0], browser.texts(".hit")[0]) == (
        "why is printer 54 stuck?",
        "bob its tray 54 is open",
    )
    browser.back()
    browser.one(".bars a:nth-child(2)").click()
    assert listed(browser) == [NUMBERS["#café"]]


def test_every_thread_is_listed_with_its_channel_and_date_and_nothing_is_cut_in_silence(browser, page):
    browser.open(page, "#threads?order=oldest")
    first, facts = listed(browser), browser.texts(".threads .facts")
    assert all(word in facts[1] for word in ("Unanswered", "#café", "zoé", "2 Jan 2024, 09:00"))
    assert browser.texts(".place")[0].startswith("1–50 of 60")
    assert browser.texts(".omitted") == [f"… {len(LONG) - 160:,} more characters"]
    browser.follow("Next")
    assert first + listed(browser) == list(range(60))
    browser.open(page, f"#thread/{NUMBERS['#paste']}")
    assert browser.texts(".text") == [LONG]


def test_search_ignores_case_and_accents_and_shows_what_it_found(browser, page):
    browser.open(page)
    for query, channels, marked in [
        ("cafe MULLER lodz", ["#café"], ["Café", "Müller", "Łódź"]),
        ('"tray 7 is"', ["#room07"], ["tray 7 is"]),
        ("المرور", ["#arabic"], ["المرور"]),
        ("segfault", ["#paste"], ["segfault"]),
        ("zoe", ["#café"], []),
        ("#3", ["#long"], []),
        ("tray printer", [], []),
        (r"(.*[\ ^", [], []),
    ]:
        browser.one("[name=q]").send_keys(Keys.CONTROL, "a", Keys.NULL, query)
        assert (listed(browser), browser.texts("mark")) == ([NUMBERS[one] for one in channels], marked)
    browser.back()
    assert shows(browser, "Overview")


@sizes
def test_filters_combine_and_have_a_link(browser, page, size):
    browser.open(page, "#threads", size)
    if size == PHONE:
        browser.one("#filter-panel summary").click()
    browser.one("[name=person]").send_keys("BOB", Keys.TAB)
    browser.one("[name=from]").send_keys("01012024")
    browser.one("[name=until]").send_keys("01072024")
    assert listed(browser) == [NUMBERS["#room01"], NUMBERS["#room00"], NUMBERS["#arabic"]]
    Select(browser.one("[name=channel]")).select_by_value("#room01")

    browser.open(page, place(browser)[0], size)
    assert (listed(browser), browser.one("[name=person]").get_property("value")) == ([NUMBERS["#room01"]], "bob")
    browser.follow("Remove all")
    assert len(listed(browser)) == 50


@sizes
def test_back_escape_and_reloading_return_to_the_same_place(browser, page, size):
    browser.open(page, "#threads?q=printer", size)
    title = browser.one(".threads li:nth-child(30) .title")
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'}); arguments[0].focus()", title)
    before = place(browser)
    assert before[1] > 1000
    for leave in (lambda: browser.execute_script("history.go(-2)"), lambda: press(browser, Keys.ESCAPE)):
        press(browser, Keys.ENTER)
        assert shows(browser, f"Thread #{NUMBERS['#room25']}")
        browser.one(".messages li:last-child .where").click()
        leave()
        assert shows(browser, "Threads")
        assert place(browser) == before
    browser.refresh()
    assert place(browser) == before


@sizes
def test_a_message_has_a_link_also_late_in_a_long_thread(browser, page, size):
    in_view = "const box = wanted.getBoundingClientRect(); return box.top >= 0 && box.bottom <= innerHeight"
    browser.open(page, f"#thread/{NUMBERS['#long']}?page=2", size)
    address = browser.one(".messages li:last-child .where").get_property("hash")
    browser.open(page, address, size)
    assert browser.texts("#wanted .text") == ["count 119"]
    assert browser.execute_script(in_view)
    browser.follow("Show in the channel")
    assert (browser.texts("h1"), browser.texts("#wanted .text")) == (["Messages"], ["count 119"])
    assert browser.execute_script(in_view)


def test_a_broken_link_says_so(browser, page):
    for address in ("#thread/60", "#message/length", "#constructor"):
        browser.open(page, address)
        assert browser.texts("h1") == ["This page has no such view"]
    browser.open(page, "#threads?page=99&order=constructor&from=%")
    assert len(listed(browser)) == 10


def test_the_keyboard_reaches_a_thread_in_a_few_keys(browser, page):
    browser.open(page)
    press(browser, Keys.TAB, Keys.ENTER, Keys.TAB)
    assert place(browser)[2] == "60 Threads"
    press(browser, "/", "counts", Keys.ENTER)
    for _ in range(10):
        press(browser, Keys.TAB)
        if place(browser)[2] == "who counts with me?":
            press(browser, Keys.ENTER)
            break
    assert place(browser)[2] == f"Thread #{NUMBERS['#long']}"


@sizes
def test_every_view_fits_the_width_and_names_its_parts_for_a_screen_reader(browser, page, size):
    for address in ("", "#threads?order=oldest", "#people?list=pairs", "#channels", "#messages?q=log", "#thread/4"):
        browser.open(page, address, size)
        assert browser.overflow(size) == 0
        roles = browser.accessible_names()
        assert roles.keys() >= {"main", "navigation", "search", "heading", "status"}
        assert all(name for role in ("link", "searchbox", "combobox", "heading") for name in roles.get(role, []))


def test_text_can_be_read_in_both_themes(browser, page):
    brightness = []
    for theme in ("light", "dark"):
        browser.open(page, "#threads?q=is", theme=theme)
        assert browser.lowest_contrast() >= 4.5
        brightness.append(browser.one("body").value_of_css_property("background-color"))
    assert brightness[0] != brightness[1]


def test_right_to_left_text_starts_at_the_right(browser, page):
    browser.open(page, f"#thread/{NUMBERS['#arabic']}")
    gap = """const text = document.querySelector(".text"), range = new Range();
    range.selectNodeContents(text.firstChild.firstChild);
    return text.getBoundingClientRect().right - range.getBoundingClientRect().right"""
    assert abs(browser.execute_script(gap)) < 2


def test_chat_text_stays_text_and_the_policy_would_stop_markup(browser, page):
    for address in (f"#thread/{NUMBERS['#hostile']}", "#threads?q=<img", "#messages?person=<b>eve"):
        browser.open(page, address)
        assert HOSTILE in browser.one("main").text
        assert "<b>eve" in browser.one("main").text
        assert not browser.texts("img, main script")
    attempt = "try { document.body.innerHTML = '<i>' } catch (error) { return error.name }"
    assert browser.execute_script(attempt) == "TypeError"
    assert "TrustedHTML" in browser.errors()[0]


@pytest.mark.parametrize(("lines", "said"), [([], "There are no messages."), (["<ann> hello"], "have no times")])
def test_a_log_without_messages_or_times_has_a_page(browser, lines, said):
    succeeds("mars-model", "threads", write("#plain.log", lines), "--html", "page.html")
    browser.open("page.html")
    assert said in browser.one("main").text
