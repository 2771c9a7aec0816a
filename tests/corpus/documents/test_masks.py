import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mars_corpus.documents.masks import mask, mask_all

HEX, UPPER = "0123456789abcdef", string.ascii_uppercase + "234567"


def noise(length, alphabet=string.ascii_letters + string.digits):
    """Keys are put together here, so that the repository holds nothing that looks like one."""
    return "".join(random.Random(length).choices(alphabet, k=length))


def key_block(edge):
    return f"-----{edge} RSA " + "PRIVATE KEY-----"


TOKENS = [
    "AK" + "IA" + noise(16, UPPER),
    "gh" + "p_" + noise(36),
    "xo" + f"xb-{noise(12, string.digits)}-{noise(24)}",
    "AI" + "za" + noise(35),
    "s" + "k-proj-" + noise(48),
    "s" + "k_live_" + noise(24),
    "h" + "f_" + noise(34),
    f"{noise(9, string.digits)}:AA{noise(33)}",
]
PIECES = [
    *" .:@/,-=+",
    *("8", "93.184.216.34", "2606:4700::1", "a@b.org", "NickServ", "ns", "identify", "ghost", "x", "İ", "请"),
    *("call ", "202 555 0142", "+1 ", "password", "token", "://", noise(24), TOKENS[0]),
]


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("write to ann.b+x@mail.example.org.", "write to <email>."),
        ("ann＠example.org", "<email>"),
        ("ann [at] example [dot] org", "<email>"),
        ("请把日志发到ann@example.com谢谢你", "请把日志发到<email>谢谢你"),
        ("ping 93.184.216.34, then http://93.184.216.34:80/x", "ping <ip>, then http://<ip>:80/x"),
        ("it is 2606:4700:10::6814:179a now", "it is <ip> now"),
        ("gateway/web/freenode/ip.91.189.94.4", "gateway/web/freenode/ip.<ip>"),
        ("ec2-91-189-94-4.example.com", "ec2-<ip>.example.com"),
        ("from 91.189.94.4.54321", "from <ip>.54321"),
        ("/msg NickServ IDENTIFY hunter2", "/msg NickServ IDENTIFY <password>"),
        ("/msg NickServ@services.example.org identify hunter2", "/msg <email> identify <password>"),
        ("nikserv identify hunter2", "nikserv identify <password>"),
        ("nickserv indentify hunter2", "nickserv indentify <password>"),
        (".msg nickserv identify ann s3cret!", ".msg nickserv identify <password> <password>"),
        ("ns register s3cret ann@example.org", "ns register <password> <email>"),
        ("msg nickserv ghost ann s3cret", "msg nickserv ghost ann <password>"),
        ("identify s3cret", "identify <password>"),
        ("my password is hunter2", "my password is <password>"),
        ("postgres://app:" + "notreal99@localhost/db", "postgres://app:<password>@localhost/db"),
        ("call +1 202 555 0142", "call <phone>"),
        ("or (202) 555-0142 after 6", "or <phone> after 6"),
        ("mein Handy: 0171 3920012", "mein Handy: <phone>"),
        (f"GITHUB_SECRET={noise(40, HEX)}", "GITHUB_SECRET=<secret>"),
        (f'{{"apiKey": "{noise(32)}"}}', '{"apiKey": "<secret>"}'),
        (f"Authorization: Bearer {noise(30)}", "Authorization: Bearer <secret>"),
        (f"{key_block('BEGIN')}\n{noise(64)}\n{key_block('END')} oops", "<secret> oops"),
        *((f"use {token} there", "use <secret> there") for token in TOKENS),
    ],
)
def test_personal_data_is_masked(text, masked):
    assert mask_all(["before", text, "after"]) == ["before", masked, "after"]


def test_a_key_that_is_pasted_line_by_line_is_masked():
    lines = [key_block("BEGIN"), noise(64), "stop pasting!", noise(63), key_block("END")]
    assert mask_all(lines)[:4] == ["<secret>", "<secret>", "stop pasting!", "<secret>"]


@pytest.mark.parametrize(
    "text",
    [
        "192.168.1.1 10.0.0.2 127.0.0.1 255.255.255.0 fe80::1",
        "kernel 3.2.0.35, linux_3.5.0.17, 3.7.0.5-generic and 1.2.3.4.5",
        "ann@laptop:~$ ls at 12:30:45",
        "git@github.com:foo/bar.git getty@tty1.service logo@2x.png",
        "identify your printer",
        "identify yourself",
        "type /msg nickserv identify <password>",
        "nickserv register is the command",
        "the password is wrong",
        "token = getAccessToken(user)",
        f"commit {noise(40, HEX)}, md5 {noise(32, HEX)}",
        "UUID=" + "-".join(noise(length, HEX) for length in (8, 4, 4, 4, 12)),
        "bug 1093456789 took +10 minutes on 2013-01-05",
    ],
)
def test_look_alikes_stay(text):
    assert mask(text) == text


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), max_size=4))
def test_the_quick_path_misses_nothing_and_masking_twice_changes_nothing(texts):
    masked = mask_all(texts)
    assert masked == list(map(mask, texts)) == mask_all(masked)
