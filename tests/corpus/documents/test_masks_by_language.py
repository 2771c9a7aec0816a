"""National phone numbers, and passwords in other languages."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mars_corpus.documents.detector import known_languages
from mars_corpus.documents.masks import mask_all
from mars_corpus.documents.masks.phones import regions_of
from tests.support.commands import previewed
from tests.support.logs import write, write_day

PASSWORD = "Lantern" + "4821"


@pytest.mark.parametrize(
    ("language", "text", "number"),
    [
        ("en", "try {} tonight", "020 7946 0358"),
        ("en", "mine is {}.", "07700 900461"),
        ("en", "the office ({}) is shut", "0113 496 0123"),
        ("en", "I am on {} 9-5", "0491 570 156"),
        ("en", "it is {}", "(02) 5550 1234"),
        ("en", "reach me at {}", "202 555 0142"),
        ("en", "ping me on {}", "81234 56789"),
        ("en", "either {0} / {0}", "020 7946 0358"),
        ("fr", "tu peux me joindre au {} ce soir", "01 99 00 47 12"),
        ("fr", "c'est le {}", "06.39.98.12.34"),
        ("fr", "au {}", "0639981234"),
        ("de", "unter {} erreichbar", "030/23125123"),
        ("de", "unter {}", "0171 39200 12"),
        ("nl", "op {}", "06-12345678"),
        ("es", "estoy en el {}", "612 34 56 78"),
        ("es", "estoy en el {}", "612 345 678"),
        ("es", "estoy en el {}", "91 123 45 67"),
        ("es", "llámame al {}", "612345678"),
        ("it", "sono al {}", "312 345 6789"),
        ("pl", "jestem pod {}", "512-345-678"),
        ("pt", "meu é {}", "(11) 96123-4567"),
        ("sv", "jag finns på {}", "070-174 06 05"),
        ("da", "jeg er på {}", "34 41 23 45"),
        ("da", "mit nummer er {}.", "34412345"),
        ("no", "ring meg på {}", "406 12 345"),
        ("no", "tlf: {}", "40612345"),
        ("ru", "мой {}", "8 (912) 345-67-89"),
        ("ru", "мой {}", "89123456789"),
        ("ru", "мой {}", "(495) 123-45-67"),
        ("pl", "mój numer to {}", "512345678"),
        ("tr", "bana {} ulaş", "0501 234 56 78"),
        ("ja", "連絡は{}まで", "090-1234-5678"),
        ("ja", "連絡は{}まで", "０９０－１２３４－５６７８"),
        ("ko", "{}로 주세요", "010-2000-1234"),
        ("zh-cn", "打{}找我", "13123456789"),
        ("fa", "با {} تماس", "۰۹۱۲۳۴۵۶۷۸۹"),
    ],
)
def test_a_national_number_is_masked(language, text, number):
    assert mask_all([text.format(number)], language) == [text.format("<phone>")]


@pytest.mark.parametrize(
    "text",
    [
        "bug 1093456789, #2025550142 and order 0207946035",
        "at 1706724000 or 1706724000123",
        "on 2024-01-31 18:05, 31.01.2024, 01/02/2024 1805, 20240131 and 20240131180500",
        "from 2009-2013, ports 5901 5902 5903 5904, 2000-4000 cards",
        "625142448 sectors, 4294967296 bytes, 2147483647",
        "it costs 612 345 678 € or 500 000 000 or 612.345.678",
        "version 10.0.19045.3803, 0.123456789 and 192.168.100.200",
        "https://example.org/a?b,02079460358 and IMG_02079460358.jpg",
        "it counts 40612345 rows, the phone has 40612345 bytes and the call was on 20240131",
        "01 02 03 04 05 06 07 08 09 10",
        "ISBN 0-306-40615-2, digits 0123456789, 0000:00:02.0",
    ],
)
def test_other_numbers_stay_in_every_language(text):
    assert [language for language in known_languages() if mask_all([text], language) != [text]] == []


def test_every_language_has_regions():
    assert all(map(regions_of, known_languages()))


def test_the_language_of_a_log_decides_which_numbers_are_phones():
    for language in ("hr", "ru"):
        write_day("logs", language=language, channel=f"#{language}", extra=["[22:00] <bob> 8 912 345-67-89"])
    found = previewed("logs", keys=("time", "channel", "text"))
    assert [said[1:] for said in found if said[0] == "22:00"] == [("#hr", "8 912 345-67-89"), ("#ru", "<phone>")]


def test_a_speaker_who_goes_by_a_national_number_is_masked():
    rows = ["time,speaker,text", "10:00,020 7946 0358,is there anyone who knows the way", "10:01,bob,yes I think so"]
    assert previewed(write("#chat.csv", rows), keys="speaker") == ["<phone>1", "bob"]


@pytest.mark.parametrize(
    "text",
    [
        "mon mot de passe est {}",
        "le mot de passe du wifi c'est {}.",
        "mon mot de passe, c'est {}",
        "mdp : {}",
        "mein PW ist {}",
        "mi clave es {}",
        "пароль от роутера {}",
        "I changed the password to {}",
        "the password for the guest network is {}, I think",
        "das WLAN-Passwort lautet {}",
        "moje hasło to {}",
        "salasanani on {}",
        "şifrem {}",
        "mật khẩu của tôi là {}",
        "ПАРОЛЬ ОТ ПОЧТЫ: {}",
        "мой пароль — «{}»",
        "ο κωδικός μου είναι {}",
        "كلمة المرور هي {}",
        "הסיסמה שלי היא {}",
        "मेरा पासवर्ड {} है",
        "我的密码是{}",
        "密碼：{}，謝謝",
        "密码改成{}了",
        "wifi密码{}",
        "パスワードは「{}」です",
        "비밀번호는 {}입니다",
        "รหัสผ่านคือ{}",
    ],
)
def test_a_password_after_the_word_for_one_is_masked(text):
    assert mask_all([text.format(PASSWORD)]) == [text.format("<password>")]


@pytest.mark.parametrize(
    "text",
    [
        "le mot de passe est incorrect",
        "das Passwort ist falsch, seit 12.04",
        "the password hash is sha512",
        "I forgot my password on win2008",
        "I gave my password to user123",
        "пароль не подходит",
        "пароль root не задан",
        "密码是错的",
        "密码至少8位",
        "パスワードは8文字以上です",
        "la parola chiave è importante",
        "sandisk cruzer is 16gb, my sandisk is sdcz50",
    ],
)
def test_talk_about_passwords_stays(text):
    assert mask_all([text]) == [text]


PIECES = [*" .-(),", "020 7946 0358", "0", "12", "密码", "是", "пароль", "ПАРОЛЬ", "şifre", " is ", PASSWORD, "a@b.org"]


@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_masking_twice_changes_nothing(text):
    masked = mask_all([text], "en")
    assert mask_all(masked, "en") == masked


def test_a_word_for_a_password_is_noticed_in_capitals():
    assert mask_all(["ПАРОЛЬ=qwe"]) == ["ПАРОЛЬ=<password>"]
