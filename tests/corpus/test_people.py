import json
import re

import pytest
from mars_corpus.documents.people import read_nicks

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


def test_an_excluded_person_leaves_no_trace_even_after_an_earlier_build():
    write_day("logs", extra=EXTRA)
    assert "None of the excluded" in succeeds("mars-corpus", "build", "--exclude-nicks", write("gone.txt", "nobody"))
    theirs = {message["text"] for message in messages(Release("m-ars")) if message["speaker"].lower().startswith("ann")}
    succeeds("mars-corpus", "build", "--exclude-nicks", write("gone.txt", "ann\n"))
    release = Release("m-ars")
    assert not re.search(r"(?i)\bann(?![a-z])", everything(release))
    assert not theirs & {message["text"] for message in messages(release)}
    assert messages(release)[-1]["text"] == "ask <nick>'s friend zoe, or @cyd, about planning"


@pytest.mark.parametrize("text", ["ann\nbob", "\ufeff@Ann \r\n\r\nbob  # asked in May\r\n", '"ann", bob;'])
def test_a_list_of_nicks_as_people_type_it(text):
    assert read_nicks(write("gone.txt", text)) == ("ann", "bob")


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
