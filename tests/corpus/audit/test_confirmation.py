"""Publishing in public what may not have been public."""

import shutil
from pathlib import Path

import pytest

from mars_corpus.release import Release
from tests.support import formats
from tests.support.commands import refuses, succeeds
from tests.support.logs import built, conversation, rows

PUBLISH = "mars-corpus", "publish", "us/m-ars", "out", "--dry-run", "--contact", "us@example.org"
RELEASE_2 = Path(__file__).parents[2] / "stored" / "release-2"


@pytest.mark.parametrize("writer", [formats.csv_table, formats.irssi])
def test_a_channel_that_is_not_known_to_be_open_needs_the_users_word(writer):
    built(writer("logs", conversation()))
    succeeds(*PUBLISH)
    assert "lab. If all of them may be public" in refuses(*PUBLISH, "--public")
    succeeds(*PUBLISH, "--public", "--confirm-channels")


@pytest.mark.parametrize("writer", [formats.ubuntu, formats.slack])
def test_a_public_channel_does_not(writer):
    built(writer("logs", conversation()))
    succeeds(*PUBLISH, "--public")


def test_a_public_upload_needs_a_contact():
    built(formats.ubuntu("logs", conversation()))
    succeeds(*PUBLISH[:-2])
    assert "Add --contact" in refuses(*PUBLISH[:-2], "--public")
    assert "Add --contact" in refuses(*PUBLISH[:-1], " ", "--public")


def test_a_release_of_version_2_opens_and_its_channels_are_listed():
    shutil.copytree(RELEASE_2, "out")
    assert len(rows(Release("out"))) == 10
    assert "channels: #lab." in refuses(*PUBLISH, "--public")
    succeeds(*PUBLISH, "--public", "--confirm-channels")
    assert built(formats.csv_table("logs", conversation())).manifest["format_version"] > 2
