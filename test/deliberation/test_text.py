import pytest

from system1_agent.deliberation.text import mask, shorten


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("mail jo.b+x@example.co.uk.", "mail [e-mail]."),
        ("call +44 (0)20 7946 0958 now", "call [phone] now"),
        ("call (555) 010-0199, 555.010.0199", "call [phone], [phone]"),
        ("call 06.39.98.12.34 or 555-0199", "call [phone] or [phone]"),
        ("电话\uff11\uff13800138000邮箱a@example.cn", "电话[phone]邮箱[e-mail]"),
        ("use sk-proj-abcDEF123456 there", "use [key] there"),
        ("0123456789abcdef0123456789abcdef", "[key]"),
        ("the Password is hunter2 ok", "the Password is [key] ok"),
        ("the pin is 4821", "the pin is [key]"),
        ("the password is swordfish", "the password is [key]"),
        ("Jo is on 5550100199, or ring 5550199", "Jo is on [phone], or ring [phone]"),
        ("密码是abc123", "密码是[key]"),
    ],
)
def test_what_is_private_is_masked(text, masked):
    assert mask(text) == masked


@pytest.mark.parametrize(
    "text",
    [
        "forward 1.25 m, then 180 degrees, to room 1204",
        "on 2026-03-01 12:30 at 3.1415926",
        "legs of 1.25 2.50 3.75",
        "the key is under the mat",
        "the spin is slow",
        "the pin is on the table",
        "the password is on the fridge",
        "the secret is patience",
        "4006381333931",
        "shelf 3 holds 036000291452 and 96385074",
        "barcode 0123456789",
        "item 123e4567-e89b-12d3-a456-426614174000",
    ],
)
def test_ordinary_words_and_numbers_stay(text):
    assert mask(text) == text


def test_shortening_counts_bytes_and_leaves_one_printable_line():
    assert shorten("a\x1b[2J\nb\ud800", 20) == "a [2J b"
    assert shorten("停" * 10, 10) == "停停..."
