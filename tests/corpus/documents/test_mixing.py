import json
from pathlib import Path

import datasets
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mars_corpus.documents.mixing import message_language, two_languages
from mars_corpus.release import Release
from tests.support.commands import succeeds
from tests.support.logs import built, conversation, rows, site_lines, write, write_day

ENGLISH = "I do not know what we should try next"
GERMAN = "das habe ich auch schon gemacht, aber es geht nicht"
RUSSIAN = "я не знаю, что нам теперь с этим делать"
PASTED = [
    "The following packages will be removed and are no longer required",
    "error: I could not open the file that you asked for",
    "sudo make me a new folder in the home",
    '"I am sorry, but I can not do that for you"',
    "> I think that we have to start it again",
    "<bob> I think that we have to start it again",
    "```\nI think that we have to start it again\n```",
    "Why I left my job and what we can learn https://example.org",
    "Wir sprechen hier nur Englisch, und auf Deutsch hilft man dir in #hilfe",
]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        (ENGLISH, "en"),
        (GERMAN, "de"),
        (RUSSIAN, "ru"),
        ("更新のあとで印刷ができなくなりました", "ja"),
        ("ich habe den pull request nach dem code review schon gemerged", "de"),
        (f"{RUSSIAN}\nI can not find the file that you asked me to open for you", "ru"),
        ("kernel panic after dist upgrade", None),
        ("ok thanks", None),
        *((text, None) for text in PASTED),
    ],
)
def test_only_someones_own_sentence_has_a_language(text, language):
    assert message_language(text) == language


@given(st.lists(st.sampled_from([*ENGLISH.split(), *RUSSIAN.split(), *'\n"`>?あ\0'])).map(" ".join))
def test_letter_case_changes_nothing(text):
    assert message_language(text) == message_language(text.upper())


def test_a_lone_message_is_mixing_only_in_an_english_chat():
    assert two_languages(["en", None, "it", "en"]) == ["en", "it"]
    assert two_languages(["it", "it", "it", "en"]) == two_languages(["en", "it"]) == two_languages([None]) == []
    assert two_languages(["it", "it", "it", "en", "en", "de"]) == ["it", "en"]


def write_mixed_day(day=2, channel="#lounge", more=""):
    """Every third message is in Russian, which is too much for English."""
    turns = zip(conversation(seed=day), conversation("ru", seed=day), strict=True)
    said = [(*ours[:3], theirs[3] if at % 3 == 0 else ours[3] + more) for at, (ours, theirs) in enumerate(turns)]
    write(f"logs/2020/01/{day:02}/{channel}.txt", site_lines(said))


def test_a_document_in_two_wanted_languages_goes_to_mixed_and_changes_no_other():
    write_day("logs")
    alone = built(out="alone")
    write_mixed_day()
    release = built()
    assert {row["document"] for row in rows(release, "mixed")} == {"2020-01-02/#lounge"}
    assert (release.languages, release.shards[: len(alone.shards)]) == (["en"], alone.shards)
    assert datasets.load_dataset("out", "mixed")["train"].to_list() == rows(release, "mixed")
    assert "mixed" not in Path("out/README.md").read_text("utf-8").partition("configs:")[0]
    succeeds("mars-corpus", "audit", "out")
    assert built().fingerprint == release.fingerprint, "a rebuild reuses it"


def test_both_languages_must_be_wanted_and_fit_the_channel():
    write_day("logs")
    write_mixed_day()
    assert built(languages=("en", "de")).sample_configs == ["en"]
    Path("logs/2020/01/02/#lounge.txt").rename("logs/2020/01/02/#ubuntu-ru.txt")
    assert built().sample_configs == ["en"]


def test_the_phone_numbers_of_both_languages_are_masked():
    write_mixed_day(more=" on 020 7946 0958")
    assert "7946" not in str(rows(built(), "mixed-corpus"))


def test_mixed_is_scored_only_when_asked_for_and_stays_out_of_the_macro():
    for day in (2, 3):
        write_day("logs", day)
        write_mixed_day(day)
    built(out="m-ars", split=(0, 0, 100))

    def scored(*arguments):
        objects = json.loads(succeeds("mars-model", *arguments, "--json"))
        return {one["language"]: one for one in objects if one["candidates"] == 2}

    partner = "baseline", "--method", "partner"
    assert list(scored(*partner)) == ["en", "macro"]
    both = scored(*partner, "--languages", "en,mixed", "--predictions", "both.jsonl")
    assert (both["mixed"]["samples"], both["macro"]["languages"]) == (Release("m-ars").rows("mixed", "test"), ["en"])
    assert scored("score", "both.jsonl")["macro"]["adr_res"] == both["en"]["adr_res"]
    assert scored("evaluate", "default", "--languages", "mixed")["macro"]["languages"] == ["mixed"]


def test_the_report_breaks_accuracy_down_by_mixing_and_not_by_pasted_text():
    for day, inserted in ((1, [ENGLISH, "sorry, I have to go now my friends"]), (2, PASTED[:6])):
        said = conversation("de", seed=day)
        said[30:30] = [("10:30", "gus", None, text) for text in inserted]
        write(f"logs/2020/01/{day:02}/#ubuntu-de.txt", site_lines(said))
    release = built(out="m-ars", split=(0, 0, 100))
    mixed = [row for row in rows(release, "de") if sum(turn["speaker"] == "gus" for turn in row["context"]) == 2]
    mixed = [row for row in mixed if row["document"].startswith("2020-01-01")]
    macro = json.loads(succeeds("mars-model", "report", "partner", "--json"))[-1]
    groups = {one["group"]: one["samples"] for one in macro["breakdowns"]["two_languages"]}
    assert groups == {"no": release.rows("de", "test") - len(mixed), "yes": len(mixed)}
