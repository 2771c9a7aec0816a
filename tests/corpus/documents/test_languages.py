import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
import wordfreq
from hypothesis import given, settings
from hypothesis import strategies as st
from langdetect import DetectorFactory, LangDetectException
from langdetect.detector_factory import PROFILES_DIRECTORY
from numpy.lib.stride_tricks import sliding_window_view

from mars_corpus.documents import detector
from mars_corpus.documents.detector import known_languages, probabilities
from mars_corpus.documents.document import Document
from mars_corpus.documents.languages import detect
from mars_corpus.documents.sources import Source
from mars_corpus.documents.words import word_shares
from mars_corpus.messages import Message
from tests.support.commands import succeeds
from tests.support.logs import built, conversation, sentences, site_lines, write, write_day


def dropped(release):
    return {reason for reason in release.manifest["account"]["documents"] if reason != "kept"}


def test_chinese_among_english_sentences_is_not_english():
    turns = [(*turn[:3], f"so {turn[3]}" + " 请问这个怎么办" * (at % 3 == 0)) for at, turn in enumerate(conversation())]
    write("logs/#chat.txt", site_lines(turns))
    write_day("logs", language="de")
    release = built()
    assert (release.languages, dropped(release)) == (["de"], {"script does not fit the language"})


@pytest.mark.parametrize(
    ("language", "channel"), [("hr", "#ubuntu-bg"), ("en", "#ubuntu-ir"), ("en", "#kubuntu-cn-help")]
)
def test_a_channel_rules_out_other_languages(language, channel):
    write_day("logs", language=language, channel=channel)
    write_day("logs", language="de")
    release = built(languages=(language, "de", "bg", "fa", "zh-cn"))
    assert (release.languages, dropped(release)) == (["de"], {"language does not fit the channel"})


@pytest.mark.parametrize(
    ("language", "sentence"),
    [
        ("ru", "думаю что принтер больше не работает"),
        ("ja", "更新のあとで印刷ができなくなりました"),
        ("el", "δεν ξέρω γιατί"),
    ],
)
def test_commands_and_pasted_output_do_not_outvote_the_sentences(language, sentence):
    pasted = ["sudo apt install cups", "E: unable to open the lock file /var/lib/dpkg/lock", "ok", "cups restart"]
    texts = [f"{sentence} cups", *pasted] * 20
    assert detect(texts) == (language, True, True)


def test_a_speakers_run_of_messages_is_one_turn():
    said = [("ann", "смотри", False), ("ann", "it is done", False), ("bot", "a title", True), ("bob", "да", False)]
    messages = [Message(1, "10:00", speaker, text, bot=bot) for speaker, text, bot in said]
    assert Document("#help", None, messages).turns == ["смотри\nit is done", "да"]


def test_users_add_their_own_channels_and_bots():
    write_day("logs", channel="#ours-de")
    write_day("logs", language="de")
    source = Source.from_file(write("ours.toml", 'bots = ["Ann"]\n[channels]\nde = ["#ours-de"]'))
    assert built(source=source).languages == ["de"]
    assert source.is_bot("ann_")


def test_a_day_without_words_is_dropped_and_counted():
    texts = [":)", "http://example.org/a", "12.04"]
    write("logs/#chat.txt", site_lines((*turn[:3], texts[at % 3]) for at, turn in enumerate(conversation())))
    write_day("logs")
    assert dropped(built()) == {"language unclear"}


def test_languages_without_data_are_named():
    write_day("logs")
    assert "No data for: it, hr, de, pt, sl, pl, nl, es, sv, ru, fr." in succeeds("mars-corpus", "build")


@cache
def langdetect_factory():
    factory = DetectorFactory()
    factory.load_json_profile([Path(PROFILES_DIRECTORY, name).read_text("utf-8") for name in known_languages()])
    factory.set_seed(0)
    return factory


WORDS = [
    *sentences("hr")[0].split(),
    *["ok", "DAS", "ist", "a", "Test", "no", "да", "нЕТ", "ça", "请问这个", "です", "Viêt", "9.5", "a@bb.org", "🙂"],
]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(WORDS), max_size=40).map(" ".join))
def test_the_quick_detector_is_langdetect(text):
    plain = langdetect_factory().create()
    plain.append(text + " ")
    if (found := probabilities(text)) is None:
        with pytest.raises(LangDetectException):
            plain.get_probabilities()
    else:
        plain.get_probabilities()
        assert found.tolist() == pytest.approx(plain.langprob, abs=1e-5)


def test_any_stretch_of_the_generator_holds_enough_choices():
    is_always_a_choice = detector._top_bits(1) == 0
    assert sliding_window_view(is_always_a_choice, detector.WORDS_AT_ONCE).sum(1).min() > detector.DRAWS_AT_ONCE


@pytest.mark.parametrize(("language", "least"), [("en", 4.5), ("ru", 4.5), ("en", 2.5), ("sl", 2.5)])
def test_the_words_and_their_shares_are_those_of_wordfreq(language, least):
    listed = wordfreq.get_frequency_dict(language).items()
    expected = [(word, share) for word, share in listed if wordfreq.freq_to_zipf(share) > least - 0.001]
    assert list(word_shares(language, least).items()) == expected


def test_traditional_chinese_is_not_korean():
    texts = ["請問這個怎麼辦", "我的電腦開不了機", "謝謝你的幫忙", "這樣應該就可以了吧", "你試試看重新安裝驅動程式"]
    assert detect(texts) == ("zh-tw", True, True)


def test_first_calls_from_many_threads_agree():
    program = (
        "from concurrent.futures import ThreadPoolExecutor; from mars_corpus.documents.languages import detect;"
        "print(len(set(ThreadPoolExecutor(8).map(detect, [['no si ja ok la de']] * 64))))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "1\n"
