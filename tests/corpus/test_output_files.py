"""The one writer that every output file goes through."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from mars_corpus.errors import MarsError
from mars_corpus.support.files import check_distinct, check_replaceable, locked, write_text, written_aside
from tests.support.logs import tree, write


def test_two_writers_of_one_file_each_leave_it_whole():
    path = Path("out.txt")
    with written_aside(path) as first, first.open("w") as file:
        file.write("the first, " * 10_000)
        write_text(path, "the second")
        assert path.read_text() == "the second"
        file.write("whole")
    assert tree(".") == {"out.txt": b"the first, " * 10_000 + b"whole"}


def test_a_link_is_written_through_and_a_mode_is_kept():
    write("private.txt", "old").chmod(0o600)
    Path("link").symlink_to("private.txt")
    with written_aside(Path("link")) as aside:
        aside.write_text("new")
        assert aside.stat().st_mode & 0o777 == 0o600
    assert Path("link").is_symlink()
    assert (Path("private.txt").read_text(), Path("private.txt").stat().st_mode & 0o777) == ("new", 0o600)


def test_a_pipe_and_a_device_are_written_through():
    os.mkfifo("pipe")
    check_replaceable(Path("pipe"), "ours", "a page")
    with ThreadPoolExecutor(1) as pool:
        read = pool.submit(Path("pipe").read_text)
        write_text(Path("pipe"), "hello")
    assert (read.result(), Path("pipe").is_fifo()) == ("hello", True)

    terminal, device = os.openpty()
    write_text(Path(os.ttyname(device)), "hello")
    assert os.read(terminal, 5) == b"hello"


def test_two_names_of_one_file_are_refused():
    Path("link").symlink_to("page.html")
    check_distinct(Path("page.html"), None, Path("page.md"), None)
    with pytest.raises(MarsError, match="named twice"):
        check_distinct(Path("page.html"), Path("link"))


def test_what_a_killed_writer_left_goes_when_its_folder_is_next_written():
    Path("run").mkdir()
    unfinished = written_aside(Path("run/config.json"))
    unfinished.__enter__().write_text("half")
    with locked(Path("run")):
        assert tree("run") == {}
