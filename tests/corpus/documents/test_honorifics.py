import pytest
from hypothesis import given
from hypothesis import strategies as st

from mars_corpus.documents.addresses import Roster, find_addresses
from mars_corpus.messages import Message


def understood(text, *speakers, irc=False):
    [message] = find_addresses([Message(1, "10:00", "bob", text)], Roster([*speakers, "bob"]), irc)
    return message.addressee, message.text


@pytest.mark.parametrize("irc", [False, True])
@pytest.mark.parametrize(
    ("name", "opening"),
    [
        ("田中", "田中さん、"),
        ("田中", "田中先生　"),
        ("田中", "@田中さん "),
        ("田中 太郎", "田中さん、"),
        ("田中太郎", "太郎くん！"),
        ("kenji", "Kenjiさん、"),
        ("kenji", "Kenji-san, "),
        ("민수", "민수님, "),
        ("민수", "민수야 "),
        ("김민수", "민수 씨, "),
        ("王明", "王明老师，"),
        ("王", "小王："),
        ("สมชาย", "คุณสมชาย, "),
        ("राहुल", "राहुल जी, "),
        ("Ahmet Kaya", "Ahmet Bey, "),
        ("Nam", "anh Nam ơi, "),
        ("Budi", "Pak Budi, "),
        ("Ann Lee", "Dr. Lee: "),
        ("خالد", "يا خالد، "),
    ],
)
def test_a_name_with_an_honorific_is_an_address(name, opening, irc):
    assert understood(f"{opening}ça va?", name, irc=irc) == (name, "ça va?")


@pytest.mark.parametrize(
    "text",
    [
        "田中さんが来ました",
        "田中さんの本、ありますか",
        "山田さん、どうぞ",
        "田中さん、",
        "민수님이 왔어요",
        "Ahmet Bey geldi",
    ],
)
def test_speaking_of_someone_is_no_address(text):
    assert understood(text, "田中", "민수", "Ahmet") == (None, text)


def test_an_honorific_is_cut_with_its_mention():
    assert understood("@田中 さん、どうぞ", "田中") == ("田中", "どうぞ")


def test_a_family_name_that_two_share_addresses_neither():
    assert understood("田中さん、どうぞ", "田中 太郎", "田中 花子")[0] is None


NAMES = st.lists(st.text("aSßİΣσ田中 .@", min_size=1, max_size=4), min_size=1, max_size=3)


@given(NAMES, st.sampled_from(["{}: hi", "{}さん、はい", "Dr. {}, hi", "小{}，好", "{} ji, hi"]), st.data())
def test_the_quick_test_passes_every_text_that_opens_with_an_address(names, form, data):
    name = data.draw(st.sampled_from(names))
    text = form.format(data.draw(st.sampled_from([name, name.upper(), name.lower(), name[-2:]])))
    roster = Roster(one for one in names if one != "@")
    assert roster.may_open(text) or "@" in text or not (roster.leading_address(text) or roster.polite_address(text))
