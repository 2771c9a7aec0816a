"""Which languages and splits a build has when it is told nothing."""

import pytest

from tests.support import formats
from tests.support.commands import refuses, succeeds
from tests.support.logs import built, conversation, site_lines, write, write_day

FINNISH = "en tiedä miksi verkko ei toimi päivityksen jälkeen, mutta jonkun pitäisi tarkistaa se"


def test_only_the_site_is_held_to_the_papers_languages():
    for name in ("2020/01/02/#apua.txt", "#apua.log"):
        write(
            f"logs/{name}", site_lines((*turn[:3], f"{FINNISH} {at}{name}") for at, turn in enumerate(conversation()))
        )
    write_day("logs")
    release = built()
    assert release.languages == ["en", "fi"]
    assert release.totals("fi")["documents"] == 1
    assert built(languages=("fi",)).totals("fi")["documents"] == 2
    assert "No data for" not in succeeds("mars-corpus", "build", "logs/#apua.log")


@pytest.mark.parametrize("writer", [formats.csv_table, formats.discord, formats.ubuntu])
def test_folders_that_are_named_as_splits_give_the_splits(writer):
    for seed, folder in enumerate(["train", "dev", "test"]):
        writer(f"logs/{folder}", conversation(length=50 + seed, seed=seed))
    write("logs/README.md", "Three chats.")

    def sizes(release):
        return {split: counts["messages"] for split, counts in release.manifest["statistics"]["en"].items()}

    assert sizes(built()) == {"train": 50, "validation": 51, "test": 52}
    assert sizes(built(split=(100, 0, 0))) == {"train": 153}
    formats.csv_table("logs", conversation(seed=3))
    assert "--split" in refuses("mars-corpus", "build")


def test_channels_that_happen_to_be_named_as_splits_do_not():
    for seed, folder in enumerate(["train", "test", "general"]):
        formats.csv_table(f"logs/{folder}", conversation(seed=seed))
    assert not built().manifest["split_by_folder"]
