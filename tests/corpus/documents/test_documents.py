import pytest

from mars_corpus.chats import open_chats
from mars_corpus.errors import MarsError
from tests.support.logs import built, conversation, messages, rows, site_lines, write, write_day


def read(*lines):
    with open_chats(write("2020/01/01/#x.txt", [*lines, "[23:59] <bob> here"])) as chats:
        (document,) = chats.documents()
    return document.messages


def who(messages):
    return [(message.speaker, message.addressee) for message in messages[:-1]]


@pytest.mark.parametrize(
    ("typed", "addressee", "text"),
    [
        ("bob: go from A -> B", "bob", "go from A -> B"),
        ("<bob> quoted", None, "<bob> quoted"),
        ("bob: set it to 1", "bob", "set it to 1"),
        ("bob: a\tb  c", "bob", "a\tb  c"),
        ("bob: =SUM(A1)", "bob", "=SUM(A1)"),
        *(
            (start + "hi", "bob", "hi")
            for start in ("BOB, ", "@bob ", "@bob: ", "bob : ", "bob;", "\ufeffbob: ", "  bob: ")
        ),
        ("\x0304,01bob\x03: \x02hi\x02", "bob", "hi"),
        ("bob：你好", "bob", "你好"),
        ("bob، مرحبا", "bob", "مرحبا"),
        ("thanks @bob", None, "thanks @bob"),
        ("a\x1cb", None, "a\x1cb"),
        *((text, None, text) for text in ("note: see above", "bob:", "bob hi", "@bob", "@bobby hi")),
    ],
)
def test_addresses(typed, addressee, text):
    message, _ = read(f"[12:37] <ann> {typed}")
    assert (message.speaker, message.addressee, message.text) == ("ann", addressee, text)


def test_only_messages_with_text_are_kept_and_lines_count_from_one():
    kept = read("=== ann waves", "[10:00]  * ann waves", "[10:00] -ann:#x- hi", "[10:00] <@> hi", "[10:00] <ann> \x02")
    assert [message.line for message in kept] == [6]


def test_a_nick_has_one_spelling():
    assert [message.speaker for message in read("[10:00] <Bob> a", "[10:01] <BOB> b")] == ["Bob"] * 3


def test_the_old_format_puts_a_space_after_a_bracket():
    said = read("[03:41] <ann[x] ie> hello", "[03:42] <cyd[a] > ann[x] ie: hi", "[03:43] <dee> cyd[a] : see [1] here")
    assert who(said) == [("ann[x]ie", None), ("cyd[a]", "ann[x]ie"), ("dee", "cyd[a]")]
    assert [message.text for message in said[1:3]] == ["hi", "see [1] here"]
    assert read("[03:41] <ann[x] ie> hello", "[03:42] <cyd> ann[x] ie says hi")[1].text == "ann[x] ie says hi"


def test_only_known_bridges_are_unwrapped():
    said = read("[10:00] <lubot> [telegram] <ann> hi", "[10:01] <lubot_> <Cy D> ann: yes", "[10:02] <dee> Cy D, ok")
    assert who(said) == [("ann", None), ("Cy D", "ann"), ("dee", "Cy D")]


def test_bots_are_known_by_name_and_not_by_substring():
    nicks = ["ubottu", "FloodBot1", "ubot2`", "^k^", "abbot", "robotron", "muppet"]
    said = read(*(f"[10:00] <{nick}> hi" for nick in nicks))
    assert [message.speaker for message in said if message.bot] == nicks[:4]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("] <", "]\xa0<"),
        lambda text: text.replace("[", "\x1b[32m[").replace(">", ">\x1b[0m"),
        "\ufeff".__add__,
        lambda text: text.replace("\n", "\n\n"),
        "My log\n".__add__,
    ],
)
def test_a_file_as_people_save_it_gives_the_same_samples(save):
    path = write_day("logs")
    clean = rows(built())
    write(path, save(path.read_text("utf-8")))
    assert [row | {"id": 0, "line": 0} for row in rows(built())] == [row | {"id": 0, "line": 0} for row in clean]


def test_half_a_character_damages_one_character():
    path = write_day("logs", language="ru")
    intact = messages(built(), "ru")
    write(path, path.read_bytes() + "[23:00] <ann> привет".encode()[:-1] + b"\n")
    release = built()
    assert messages(release, "ru")[:-1] == intact
    assert messages(release, "ru")[-1]["text"] == "приве\ufffd"
    assert release.manifest["damaged_characters"] == 1


@pytest.mark.parametrize(
    ("language", "encoding"), [("ru", "utf-16"), ("ru", "utf-16-be"), ("ru", "cp1251"), ("de", "cp1252")]
)
def test_another_encoding_is_named_and_then_read(language, encoding):
    turns = conversation(language)
    write("logs/#chat.txt", site_lines(turns), encoding)
    with pytest.raises(MarsError, match=r"#chat\.txt.*--encoding"):
        built()
    assert [message["text"] for message in messages(built(encoding=encoding), language)] == [turn[3] for turn in turns]
