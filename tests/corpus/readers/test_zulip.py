"""The folders that zulip-archive writes."""

import json

from tests.support.commands import previewed, refuses
from tests.support.logs import write


def topic(name, *lines):
    """`lines` holds (id, sender, markup)."""
    write("logs/stream_index.json", json.dumps({"streams": {"помощь 2.0": {"id": 7, "topic_data": {name: {}}}}}))
    records = [
        {"content": markup, "id": number, "sender_full_name": sender, "timestamp": 1578218400 + number}
        for number, sender, markup in lines
    ]
    write(f"logs/7--2.0/{name}.json", json.dumps(records))


def mention(name, silent=False):
    return f'<span class="user-mention{" silent" * silent}" data-user-id="11">{"" if silent else "@"}{name}</span>'


def test_markup_becomes_text_and_mentions_and_quotations_give_addressees():
    quotation = (
        f'<p>{mention("Ann Ode", silent=True)} <a href="#narrow/stream/7-x/topic/y/near/1">schrieb</a>:</p>\n'
        "<blockquote>\n<p>scan</p>\n</blockquote>\n"
    )
    topic(
        "printer",
        (1, "Ann Ode", "<p>scan &amp; print<br>\nfail</p>\n<div><pre><code>lp -d x\n</code></pre></div>"),
        (2, "Bob Ray", f"<p>{mention('Ann Ode')} is it &lt; 3?</p>"),
        (3, "Cyd", f"{quotation}<p>mine too</p>"),
        (4, "Cyd", f"<p>ask {mention('Bob Ray', silent=True)}</p>"),
        (5, "Notification Bot", "<p>This topic was moved.</p>"),
    )
    assert previewed("logs", keys=("speaker", "addressee", "reply_to", "text")) == [
        ("Ann Ode", None, None, "scan & print\nfail\n```lp -d x\n```"),
        ("Bob Ray", "Ann Ode", None, "is it < 3?"),
        ("Cyd", "Ann Ode", 1, "mine too"),
        ("Cyd", None, None, "ask Bob Ray"),
    ]


def test_topics_stand_apart_in_their_stream():
    topic("users", (1, "Ann", "a1"), (3, "Bob", "a2"))
    topic("lunch", (2, "Cyd", "b1"), (4, "Dee", "b2"))
    assert previewed("logs", keys=("channel", "text")) == [("#помощь 2.0", text) for text in ("a1", "a2", "b1", "b2")]


def test_a_stream_that_the_index_does_not_list_stays_out():
    topic("lunch", (1, "Ann", "hi"), (2, "Bob", "hi"), (3, "Cyd", "hi"))
    write("logs/stream_index.json", json.dumps({"streams": {}}))
    assert "left out as private" in refuses("mars-corpus", "preview", "logs")
