import pytest

from language.durations import nanoseconds, seconds


@pytest.mark.parametrize(
    ("text", "length"), [("0", 0), ("90s", 90), ("1h30m", 5400), ("1.5h", 5400), (".5s", 0.5), ("100ms", 0.1)]
)
def test_lengths(text, length):
    assert seconds(text) == length


@pytest.mark.parametrize("text", ["", "5", "s", ".s", "1d", "1h 30m", "-1s", "+1s", "\u0663s", "9" * 30 + "s"])
def test_what_is_no_length(text):
    assert seconds(text) is None


def test_a_sign_applies_to_every_part():
    assert nanoseconds("-1s2ns") == -1_000_000_002
