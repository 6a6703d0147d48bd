"""Seeded random inputs to the functions whose text must be right to the byte, beside Terraform."""

import base64
import json
import os
import random

import pytest

from language.functions.charsets import _CODECS
from tests.support.console import Console, shown

COUNT = int(os.environ.get("FUNCTION_ROUNDS", 100))
ALPHABETS = [
    ["a", "bc", "word", " ", " "],
    ["a", "b ", " ", "\n", "é"],
    ["aaaaaaaaa", " ", '"', "\t", "😀", "\u2028", "\n", "\x85", "\xa0", "${"],
]


@pytest.fixture
def agrees(tmp_path):
    with Console(tmp_path) as console:

        def check(expression, file=""):
            (tmp_path / "input").write_bytes(file.encode())
            assert shown(expression, tmp_path) == console.shown(expression), (expression, file[:500])

        yield check


def text(rng, longest, pieces):
    return "".join(rng.choices(pieces, k=rng.randrange(longest)))


def data(rng, depth=3):
    kind = rng.randrange(6 if depth else 3)
    if kind < 2:
        return text(rng, rng.choice([4, 8, 150]), rng.choice(ALPHABETS))
    if kind == 2:
        return rng.choice([1, None, True, -2.5])
    items = [data(rng, depth - 1) for _ in range(rng.randrange(3))]
    return items if kind == 3 else {str(data(rng, 0)): item for item in items}


def number(rng):
    return rng.choice(
        [rng.randint(-20, 20), f"{rng.uniform(-3, 900):.3f}", f"{rng.randint(1, 9999)}e{rng.randint(-12, 25)}"]
    )


@pytest.mark.parametrize(
    "call", ["jsonencode(@)", "yamlencode(@)", "yamldecode(yamlencode(@))", "provider::terraform::encode_expr(@)"]
)
def test_encoders(agrees, call):
    rng = random.Random(call)
    for _ in range(COUNT):
        agrees(f"jsonencode({call})".replace("@", 'jsondecode(file("input"))'), json.dumps(data(rng)))


def test_number_verbs(agrees):
    rng = random.Random(1)
    for _ in range(COUNT * 3):
        size = rng.choice(["", "3", "12"]) + rng.choice(["", "", ".0", ".1", ".2", ".7", ".25"])
        agrees(f'format("%{text(rng, 3, "+-0# ")}{size}{rng.choice("dxobeEfgGvsq")}|", {number(rng)})')


def test_last_digits_of_powers_and_logarithms(agrees):
    rng = random.Random(2)
    for _ in range(COUNT):
        agrees(f"pow({number(rng)}, {rng.randint(-9, 9)})")
        if os.uname().machine == "x86_64":
            agrees(f"[pow({rng.uniform(0, 99):.3f}, {rng.uniform(-9, 9):.2f}), log({rng.uniform(0, 9999):.3f}, 3)]")


def test_csv_patterns_and_date_formats(agrees):
    rng = random.Random(3)
    for _ in range(COUNT):
        agrees('jsonencode(csvdecode(file("input")))', text(rng, 10, [*'ab,"\n\n\r ', '"x"']))
        pattern = text(rng, 6, [*"abé*+?|^$.", "(a)", "(b|)", r"\\b", "[ab]", "(a*)"])
        calls = f'[regexall("{pattern}", file("input")), replace(file("input"), "/{pattern}/", "<$1>")]'
        agrees(f"jsonencode({calls})", text(rng, 6, "abé \n"))
        agrees('formatdate(file("input"), "2024-01-02T03:04:05Z")', text(rng, 7, "MDh-''"))


@pytest.mark.parametrize("size", [5, 300, 3000, 140_000])
def test_gzip(agrees, size):
    rng = random.Random(size)
    words = [text(rng, 9, "abcdefghij") + " " for _ in range(300)]
    wide = "".join(rng.choices([chr(code) for code in range(1, 0x2FF)], k=size // 2))
    for sample in (
        "".join(rng.choices(words, k=size // 5)),
        base64.b64encode(rng.randbytes(size)).decode(),
        "x" * size,
        wide,
    ):
        agrees('sha1(base64gzip(file("input")))', sample)


def test_names_of_character_sets(agrees):
    for name in _CODECS:
        agrees(f'[for text in ["a", "é", "я"] : try(textencodebase64(text, "{name.upper()}"), "no")]')
