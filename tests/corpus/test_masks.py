import pytest
from hypothesis import given
from hypothesis import strategies as st

from mars_corpus.documents.masks import mask, mask_all

PIECES = [*" .:@/,-", "8", "93.184.216.34", "2606:4700::1", "a@b.org", "NickServ", "ns", "identify", "ghost", "x", "İ"]


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("write to ann.b+x@mail.example.org.", "write to <email>."),
        ("ping 93.184.216.34, then http://93.184.216.34:80/x", "ping <ip>, then http://<ip>:80/x"),
        ("it is 2606:4700:10::6814:179a now", "it is <ip> now"),
        ("/msg NickServ IDENTIFY hunter2", "/msg NickServ IDENTIFY <password>"),
        (".msg nickserv identify ann s3cret!", ".msg nickserv identify <password> <password>"),
        ("ns register s3cret ann@example.org", "ns register <password> <email>"),
        ("msg nickserv ghost ann s3cret", "msg nickserv ghost ann <password>"),
        ("identify s3cret", "identify <password>"),
    ],
)
def test_personal_data_is_masked(text, masked):
    assert mask_all(["before", text, "after"]) == ["before", masked, "after"]


@pytest.mark.parametrize(
    "text",
    [
        "192.168.1.1 10.0.0.2 127.0.0.1 255.255.255.0 fe80::1",
        "kernel 3.2.0.35, linux_3.5.0.17, 3.7.0.5-generic and 1.2.3.4.5",
        "ann@laptop:~$ ls at 12:30:45",
        "identify your printer",
        "type /msg nickserv identify <password>",
        "nickserv register is the command",
    ],
)
def test_look_alikes_stay(text):
    assert mask(text) == text


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), max_size=4))
def test_the_quick_path_misses_nothing_and_masking_twice_changes_nothing(texts):
    masked = mask_all(texts)
    assert masked == list(map(mask, texts)) == mask_all(masked)
