from pathlib import Path

import pytest

from mars_corpus.readers.folders import InputFile
from mars_corpus.readers.irc.naming import channel_of
from mars_corpus.readers.logfile import LogFile

ONLY_DATES_AND_NUMBERS = [
    *("2024-01-31", "20240131", "2024-01", "2024", "31.01.2024", "2024-01-31T18-00-00", "2024-W05", "2024年1月31日"),
    *("Jan-2024", "31 January 2024", "2024-March", "2024-01-01_to_2024-01-31", "2024/01/31", "2024-01/31"),
    *("100", "0007", "100-199", "part-00001", "page_3", "[part 2]", "2024-01-31_2"),
]


def file_at(path):
    return LogFile(InputFile(path, Path("/logs", path)))


@pytest.mark.parametrize("name", ONLY_DATES_AND_NUMBERS)
def test_a_date_or_a_number_is_no_channel(name):
    assert file_at(f"help/{name}.csv").channel == "help"


@pytest.mark.parametrize("name", ["help-2024-01-31", "2024-01-31 help", "help [part 2]", "help_2024-01", "help (1)"])
def test_a_date_or_a_part_beside_a_name_is_cut(name):
    assert file_at(f"chats/{name}.json.gz").channel == "help"


@pytest.mark.parametrize("name", ["room101", "team-2", "may", "rampart2", "marketing-2024", "#c++", "3d"])
def test_other_names_stay_whole(name):
    assert file_at(f"chats/{name}.csv").channel == name


def test_a_zip_names_the_channel_as_a_folder_does():
    assert LogFile(InputFile("7.csv", Path("/logs/help.zip"), "7.csv")).channel == "help"


@pytest.mark.parametrize("name", ["2024-01-31", "100", "part-2", "Jan-2024"])
def test_irc_logs_follow_the_same_rule(name):
    assert channel_of(file_at(f"#help/{name}.log")) == "#help"
