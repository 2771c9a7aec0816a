import json
import re
import unicodedata
from pathlib import Path

import pytest

from mars_corpus.audit.auditor import audit
from mars_corpus.release import Release
from tests.support import formats
from tests.support.commands import succeeds
from tests.support.logs import NICKS, built, conversation, messages, rows, tree, write, write_day

EXTRA = [
    "[22:00] <Ann_> me again",
    "=== zed is now known as zoe",
    "[22:01] <bob> ask ANN's friend zoe, or @cyd, about planning",
]


def everything(release):
    """Every string that the release holds."""
    small = (content.decode() for name, content in tree(release.folder).items() if not name.endswith(".parquet"))
    return " ".join([json.dumps(rows(release) + rows(release, "en-corpus")), *small])


def speakers(release):
    return {message["speaker"] for message in messages(release)}


def test_an_excluded_person_leaves_no_trace_even_after_an_earlier_build():
    write_day("logs", extra=EXTRA)
    assert "No message in these logs is by: nobody" in succeeds(
        "mars-corpus", "build", "--exclude-nicks", write("gone.txt", "nobody")
    )
    theirs = {message["text"] for message in messages(Release("m-ars")) if message["speaker"].lower().startswith("ann")}
    succeeds("mars-corpus", "build", "--exclude-nicks", write("gone.txt", "ann\n"))
    release = Release("m-ars")
    assert not re.search(r"(?i)\bann(?![a-z])", everything(release))
    assert not theirs & {message["text"] for message in messages(release)}
    assert messages(release)[-1]["text"] == "ask <nick>'s friend zoe, or @cyd, about planning"


@pytest.mark.parametrize("text", ["ann\nbob", "\ufeff@Ann \r\n\r\nbob  # asked in May\r\n", '"ann", bob;'])
def test_a_list_of_nicks_as_people_type_it(text):
    write_day("logs", length=120)
    succeeds("mars-corpus", "build", "--exclude-nicks", write("gone.txt", text))
    assert speakers(Release("m-ars")) == set(NICKS[2:])


def test_a_person_goes_under_every_nick_and_masks_come_first():
    nicks = ["zoe|away", "zoe[m]", "_zoe", "Zoe2", "quokka", "zoey"]
    extra = ["=== zoe is now known as quokka", *(f"[22:00] <{nick}> hi" for nick in nicks)]
    write_day("logs", extra=[*extra, "[22:01] <bob> mail zoe@smithfamily.org"])
    release = built(exclude_nicks=("zoe",))
    assert speakers(release) == {*NICKS, "zoey"}
    assert messages(release)[-1]["text"] == "mail <email>"


def test_the_build_says_what_each_entry_matched_and_the_card_counts_only_those():
    turns = [(time, by.replace("ann", "Blatt, Zoe"), None, f"@cyd {text}") for time, by, _, text in conversation()]
    formats.csv_table("logs", turns)
    output = succeeds("mars-corpus", "build", "--exclude-nicks", write("gone.txt", "Blatt, Zoe\nbob\nnobody"))
    assert speakers(Release("m-ars")) == set(NICKS[2:])
    assert "Excluded Blatt, Zoe, who wrote as: Blatt, Zoe (" in output
    assert "messages of 2 people" in Path("m-ars/README.md").read_text()


@pytest.mark.parametrize("entry", ["ann", "Annika Quist", "UANN"])
@pytest.mark.parametrize("is_guest", [False, True])
def test_any_of_a_slack_users_names_removes_all_of_them(entry, is_guest):
    formats.slack("logs", [*conversation(), ("22:00", "bob", None, "ask Annika Quist, or ann")])
    users = [{"id": f"U{nick.upper()}", "name": nick} for nick in NICKS[1:]]
    ann = {"name": "ann", "real_name": "Annika Quist"}
    if is_guest:
        day = Path(f"logs/lab/{formats.DAY}.json")
        write(day, day.read_text().replace('"user": "UANN"', f'"user": "UANN", "user_profile": {json.dumps(ann)}'))
    write("logs/users.json", json.dumps(users if is_guest else [*users, ann | {"id": "UANN"}]))
    release = built(exclude_nicks=(entry,))
    assert speakers(release) == set(NICKS[1:])
    assert messages(release)[-1]["text"] == "ask <nick>, or <nick>"


@pytest.mark.parametrize(
    ("name", "text", "rest"),
    [
        ("王小明", "谢谢王小明的帮助", "谢谢{}的帮助"),
        ("cyd", "请问cyd在吗", "请问{}在吗"),
        ("ilker", "thanks İlker", "thanks {}"),
        ("José", unicodedata.normalize("NFD", "ask José now"), "ask {} now"),
    ],
)
def test_names_are_found_in_every_script(name, text, rest):
    write_day("logs", extra=[f"[22:00] <{name}> hi", f"[22:01] <bob> {text}"])
    assert messages(built(exclude_nicks=(name,)))[-1]["text"] == rest.format("<nick>")
    *_, theirs, last = messages(built(pseudonymize=True))
    assert last["text"] == rest.format(theirs["speaker"])


def test_a_nick_that_is_a_common_word_is_replaced_only_where_it_names_someone():
    texts = ["my ubuntu is old", "see https://help.ubuntu.com/x", "is ubuntu free?", "the printer is on"]
    turns = [("22:00", "ubuntu", None, "hi"), ("22:00", "The Printer Guy", None, "hi")]
    turns += [("22:01", "bob", None, text) for text in [*texts, "thanks ubuntu", "ask The Printer Guy"]]
    said = messages(built(formats.csv_table("logs", conversation() + turns), pseudonymize=True))
    assert [message["text"] for message in said[-6:]] == [*texts, "thanks user7", "ask user8"]


def test_pseudonyms_are_consistent_and_leave_the_task_unchanged():
    write_day("logs", extra=EXTRA)
    plain, hidden = built(out="plain"), built(pseudonymize=True)
    assert not re.search(rf"(?i)\b({'|'.join(NICKS)}|zoe)(?![a-z])", everything(hidden))
    pairs = list(zip(messages(plain), messages(hidden), strict=True))
    names = {
        (before[role], after[role]) for before, after in pairs for role in ("speaker", "addressee") if before[role]
    }
    assert len(names) == len(dict(names)) == len(set(dict(names).values()))
    assert pairs[-1][1]["text"] == "ask {ann}'s friend user8, or @{cyd}, about planning".format(**dict(names))


def test_a_nick_that_is_an_email_address_is_masked():
    turns = [(time, f"{by}@example.org", to and f"{to}@example.org", text) for time, by, to, text in conversation()]
    release = built(formats.csv_table("logs", turns))
    assert "example.org" not in everything(release)
    assert len({message["speaker"] for message in messages(release)}) == 6
    assert not audit(release).faults
