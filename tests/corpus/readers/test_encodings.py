import pytest

from tests.support.commands import previewed, refuses, succeeds
from tests.support.logs import conversation, site_lines, write


def log_in(language):
    return "\n".join(site_lines(conversation(language))) + "\n"


@pytest.mark.parametrize("intact", [[], ["it costs 5 € here"]])
@pytest.mark.parametrize("strays", [1, 2])
def test_stray_bytes_damage_only_themselves(intact, strays):
    lines = [f"[11:00] <bob> {text}\n".encode() for text in intact]
    lines += [f"[11:0{at}] <cyd> the café has wifi\n".encode("latin-1") for at in range(strays)]
    path = write("#a.log", log_in("en").encode("ascii", "ignore") + b"".join(lines))
    assert previewed(path, keys="text")[60:] == intact + ["the caf\ufffd has wifi"] * strays
    assert f"{strays} damaged characters" in succeeds("mars-corpus", "preview", path)


@pytest.mark.parametrize(
    ("language", "encoding"), [("ru", "cp1251"), ("de", "cp1252"), ("ru", "utf-16"), ("en", "utf-16-le")]
)
def test_another_encoding_is_named_and_then_read(language, encoding):
    error = refuses("mars-corpus", "preview", write("#a.log", log_in(language), encoding))
    assert "#a.log is not utf-8 text" in error
    assert "--encoding" in error
    assert previewed("#a.log", "--encoding", encoding) == previewed(write("#b.log", log_in(language)))


def test_replacement_characters_that_a_log_really_holds_are_no_damage():
    path = write("#a.log", log_in("en").replace("e", "\ufffd"))
    assert "damaged" not in succeeds("mars-corpus", "preview", path)
