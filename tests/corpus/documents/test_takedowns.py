"""What goes with an excluded person, and what must stay."""

from collections import Counter

import pytest

from mars_corpus.documents.document import Document
from mars_corpus.documents.pseudonyms import pseudonymize
from mars_corpus.documents.takedowns import People, Takedown
from mars_corpus.messages import Log, Message


def chat(*said, channel="#help"):
    return Document(channel, None, [Message(line, "10:00", *one) for line, one in enumerate(said, 1)])


def without(entry, document, language="en", renames=()):
    people = People()
    people.add_log(Log(document.channel, None, document.messages, renames=list(renames)))
    return Takedown.of([entry], people).apply(document, Counter(), language)


FORMS = [
    ("pl", "Bartosz", "Bartoszowi bartoszem Bartosza Bartoszu"),
    ("pl", "Agnieszka", "Agnieszce Agnieszkę agnieszki Agnieszką"),
    ("pl", "Marek", "Markowi Markiem Marka"),
    ("pl", "Paweł", "Pawła Pawłem Pawle"),
    ("pl", "Piotr", "Piotrze piotra"),
    ("pl", "Kasia", "Kasi Kasię Kasiu"),
    ("pl", "Ola", "Olę Olą Oli"),
    ("pl", "Kowalski", "Kowalskiego Kowalskiemu Kowalskim"),
    ("cs", "Petr", "Petře Petrovi Petrem"),
    ("cs", "Lenka", "Lence Lenkou Lenko"),
    ("hr", "Marko", "Marku Markom Markov"),
    ("ru", "Иван", "Ивану иваном Ивана Иване"),
    ("ru", "Маша", "Маше Машей Машу Маши"),
    ("ru", "Сергей", "Сергею Сергеем сергея"),
    ("ru", "Дмитрий", "Дмитрию Дмитрием Дмитрия"),
    ("ru", "Павел", "Павлу Павлом"),
    ("ru", "quokka", "quokkaом"),
    ("uk", "Ольга", "Ользі Ольгою"),
    ("el", "Γιάννης", "Γιάννη"),
    ("el", "Νίκος", "Νίκου Νίκο"),
    ("lt", "Jonas", "Jonui Joną Jono"),
    ("lv", "Jānis", "Jānim Jāni Jāņa"),
    ("ro", "Ioana", "Ioanei"),
    ("fi", "Pekka", "Pekalle Pekan pekkaa Pekallekin"),
    ("fi", "Virtanen", "Virtaselle Virtasen"),
    ("et", "Kristjan", "Kristjanile Kristjaniga Kristjani"),
    ("hu", "Gábor", "Gábornak Gáborral Gábort"),
    ("hu", "Anna", "Annának Annával"),
    ("tr", "Mehmet", "Mehmete mehmetten Mehmetle"),
    ("de", "Jürgen", "Jürgens"),
    ("ta", "செல்வன்", "செல்வனுக்கு செல்வனிடம்"),
    ("bn", "রাহুল", "রাহুলকে রাহুলের"),
    ("he", "אביגיל", "לאביגיל ואביגיל"),
    ("ar", "خالد", "لخالد وخالد"),
    ("en", "Bartosz", "Bartoszowi"),
]


@pytest.mark.parametrize(("language", "name", "forms"), FORMS)
def test_the_forms_of_a_name_go_with_it(language, name, forms):
    document = chat((name, "ok"), *(("bob", f"ok {form} ok") for form in forms.split()))
    assert set(without(name, document, language).texts) == {"ok <nick> ok"}
    assert set(pseudonymize(document, language).texts[1:]) == {"ok user1 ok"}


@pytest.mark.parametrize(
    ("language", "name", "text"),
    [
        ("en", "Mark", "the market marks a marker"),
        ("en", "Sam", "the same samba sample"),
        ("en", "Daniel", "ask Daniela"),
        ("es", "Mario", "pregunta a Maria por la marina"),
        ("de", "Ben", "benutze es"),
        ("pl", "Ola", "olej i olimpiada"),
        ("pl", "Marek", "to dobra marka w markecie"),
        ("ru", "Маша", "эта машина стоит"),
        ("ru", "Тома", "дело в том что потому"),
        ("fi", "Kari", "karitsa ja karhu"),
        ("tr", "Can", "canlı yayın canım"),
        ("tr", "Ali", "bunu alın"),
    ],
)
def test_words_that_start_like_a_name_stay(language, name, text):
    assert without(name, chat((name, "ok"), ("bob", text)), language).texts == [text]


def test_someone_who_stays_keeps_a_name_that_is_a_form_of_one_that_goes():
    document = chat(("Daniel", "ok"), ("Daniela", "ok"), ("bob", "to Daniela z Danielem"))
    assert without("Daniel", document, "pl").texts[-1] == "to Daniela z <nick>"


@pytest.mark.parametrize(
    ("title", "left"),
    [
        ("#Printer trouble for Marisol", "#Printer trouble for <nick>"),
        ("#marisols-corner", "#<nick>-corner"),
        ("#ask_marisol", "#ask_<nick>"),
        ("#AskMarisol", "#ask<nick>"),
        ("Pytanie do Marisoli", "Pytanie do <nick>"),
        ("#marine", "#marine"),
    ],
)
def test_a_name_goes_from_a_title_even_where_its_owner_is_silent(title, left):
    assert without("Marisol", chat(("bob", "hi"), channel=title)).channel == left


@pytest.mark.parametrize("label", ["Support | {}", "Acmeco|{}", "Kim ({})", "Kim [{}]", "{} | Support"])
def test_a_shared_label_takes_no_one_else(label):
    mira, theo = label.format("Mira"), label.format("Theo")
    assert without(mira, chat((mira, "hi"), (theo, "hi"))).speakers == [theo]


def test_a_shared_label_stays_in_the_text():
    document = chat(("Acmeco | Mira", "hi"), ("Acmeco | Theo", "hi"), ("bob", "Acmeco | Theo of Acmeco knows Mira"))
    assert without("Acmeco | Mira", document).texts[-1] == "Acmeco | Theo of Acmeco knows <nick>"


def test_a_rename_to_a_labelled_nick_takes_no_one_else():
    document = chat(("quokka", "hi"), ("team|quokka", "hi"), ("team|theo", "hi"))
    assert without("quokka", document, renames=[("quokka", "team|quokka")]).speakers == ["team|theo"]


@pytest.mark.parametrize("entry", ["zoe", "zoe|cooking", "zoe|away"])
def test_a_label_that_one_person_adds_does_not_hide_them(entry):
    document = chat(("zoe", "hi"), ("zoe|cooking", "hi"), ("zoe|away", "hi"), ("bob", "hi"))
    assert without(entry, document).speakers == ["bob"]
