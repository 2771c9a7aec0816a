"""WhatsApp's exports, and tables' times, in the world's languages."""

from datetime import datetime

import pytest
from babel.dates import format_date, format_time

from mars_corpus.readers.times import TimeColumn
from tests.support.commands import previewed, refuses
from tests.support.logs import write

MARK = "\u200e"
LOCALES = (
    "ar_EG bg bn cs da de el en en_GB es es_MX et fa fi fr fr_CA he hi hr hu id it ja ko lt lv mr ms nb ne nl pl pt "
    "pt_PT ro ru sk sl sq sv sw ta th tr uk ur vi zh zh_Hant zh_Hant_HK"
)
TIMES = [datetime(2024, month, 13 + month, (2 * month) % 24, 5) for month in range(1, 13)]


def chat(*lines):
    return write("chat.txt", list(lines))


@pytest.mark.parametrize("locale", LOCALES.split())
def test_a_column_of_times_is_read_in_any_locale(locale):
    for width in ("short", "medium", "long") if locale == "th" else ("short", "medium", "long", "full"):
        for clock in ("short", "h:mm a", "B h:mm"):
            written = [f"{format_date(at, width, locale)} {format_time(at, clock, locale=locale)}" for at in TIMES]
            assert list(map(TimeColumn(written.copy).parse, written)) == TIMES, written[0]


@pytest.mark.parametrize(
    ("written", "cause"),
    [("5 listopada 2023 18:00", "not the same month"), ("1402/11/11 18:00", "Gregorian"), ("5 Foo 2024", "not a time")],
)
def test_a_foreign_date_that_is_unclear_is_refused(written, cause):
    with pytest.raises(ValueError, match=cause):
        TimeColumn(lambda: [written]).parse(written)


@pytest.mark.parametrize(
    "stamp",
    [
        "5.2.2024 klo 20.05 - ",
        "2024/2/5 晚上8:05 - ",
        "[2024/2/5 下午8:05:00] ",
        "24. 2. 5. 오후 8:05 - ",
        "05.02.24, 8:05 abends - ",
        "2024-02-05, 20 h 05 - ",
        "5/2/2024 8:05 da noite - ",
        "5/2/24, रात 8:05 - ",
        "\u200f٢٠٢٤\u200f/٢\u200f/٥، ٨:٠٥ م - ",
        "5.02.24 г., 20:05 ч. - ",
        "5.02.2024 ÖS 8:05 - ",
        "5/2/24, 8:05 μ.μ. - ",
        "[5.2.2567 20:05:00] ",
        "2024. 02. 05. 20:05 - ",
    ],
)
def test_a_stamp_as_a_phone_writes_it(stamp):
    found = previewed(chat(f"{stamp}Ann: hello"), "--include-private", keys=("day", "time", "speaker", "text"))
    assert found == [("2024-02-05", "20:05", "Ann", "hello")]


def test_words_do_not_settle_an_order_that_their_language_writes_both_ways():
    assert "--date-order" in refuses(
        "mars-corpus", "preview", chat("5/2/24, 8:05 de la noche - Ann: hola"), "--include-private"
    )


def test_a_dotted_date_after_a_weekday_is_no_clock():
    assert TimeColumn(list).parse("Mo., 05.02.24, 18:00") == datetime(2024, 2, 5, 18)


def test_a_typed_line_with_a_date_is_no_new_message():
    path = chat("31/01/2024, 18:00 - Ann: the plan", "02/02/2024 meeting 10:00 - bring: cake")
    assert previewed(path, "--include-private", keys="speaker") == ["Ann"]


ANDROID, IOS = "31/01/2024, 18:00 - Ann: ", "[31/01/2024, 18:00:00] Ann: "


@pytest.mark.parametrize(
    ("line", "typed"),
    [
        (f"{ANDROID}Bu mesaj silindi", None),
        (f"{ANDROID}Vous avez supprimé ce message.", None),
        (f"{ANDROID}<媒體已略去>", None),
        (f"{ANDROID}<Média omis>\nla légende", "la légende"),
        (f"{ANDROID}{MARK}My plan.pdf (tiedosto liitetty)", None),
        (f"{ANDROID}IMG-20240131-WA0001.jpg (файл добавлен)\nсмотри", "смотри"),
        (f"{ANDROID}ubicación: https://maps.google.com/?q=40.1,-3.5", None),
        (f"{ANDROID}ENCUESTA:\n¿cuándo?\nOPCIÓN: hoy (1 voto)\nOPCIÓN: mañana (0 votos)", None),
        (f"{ANDROID}jutro <Ta wiadomość została edytowana>", "jutro"),
        (f"{ANDROID}amanhã <Mensagem editada>", "amanhã"),
        (f"{ANDROID}明日 <このメッセージは編集されました>", "明日"),
        (f"{IOS}{MARK}Kustutasite selle.", None),
        (f"{MARK}{IOS}{MARK}kuva jätetty pois", None),
        (f"{MARK}{IOS}katso {MARK}<liite: 00000012-PHOTO.jpg>", "katso"),
        (f"{MARK}{IOS}plan.pdf • {MARK}3 pages {MARK}document omitted", None),
        (f"{IOS}ok {MARK}<Bewerkt>", "ok"),
    ],
)
def test_what_the_app_wrote_is_nobodys_speech(line, typed):
    stamp = ANDROID if line.startswith(ANDROID) else IOS
    found = previewed(chat(f"{stamp}hello", line), "--include-private", keys="text")
    assert found[1:] == ([typed] if typed else [])


@pytest.mark.parametrize(
    "typed",
    [
        "I deleted this message by mistake",
        "run apt install <the package name>",
        "write <Your name>",
        "example.com (the new site)",
        "<div>\nhello",
        f"{MARK}shall we go?",
        f"{MARK}no idea, ask him",
    ],
)
def test_what_someone_typed_stays(typed):
    for stamp in (ANDROID, IOS):
        assert previewed(chat(stamp + typed), "--include-private", keys="text") == [typed.lstrip(MARK)]
