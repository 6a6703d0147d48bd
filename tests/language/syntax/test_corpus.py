"""Real files beside other readers. ENGINE_CORPUS names a folder of .tf files; the default is our own examples."""

import os
import random
import re
import subprocess
from pathlib import Path

import hcl2
import lark
import pytest

from language.diagnostics import Source
from language.syntax.files import read_source
from language.syntax.formatter import format_source
from language.syntax.parser import parse_file
from language.syntax.tokens import tokenize
from tests.support.tools import ROOT, reference

FOLDERS = [Path(os.environ.get("ENGINE_CORPUS") or ROOT / "examples"), Path(__file__).parent / "samples"]
TEXTS = [read_source(path, path.name).text for folder in FOLDERS for path in sorted(folder.rglob("*.tf"))]


def unindented(text):
    return re.sub(r"(?m)^[ \t]+", "", text)


def scrambled(text):
    """The same tokens with random space between them, except where space is part of a template."""
    chance = random.Random(len(text))
    pieces, previous = [], ""
    for kind, token in tokenize(text):
        in_template = kind in ("text", "${", "close_quote", "heredoc_end")
        may_touch = {kind, previous} & set("()[]{},") and previous != "sequence_end"
        pieces += "" if in_template else chance.choice([" ", "   ", "\t", "" if may_touch else " "]), token
        previous = kind
    return "".join(pieces)


@pytest.mark.parametrize("change", [str, unindented, scrambled, lambda text: text.replace("\n", "\r\n")])
def test_fmt_agrees_with_opentofu(change, tmp_path):
    texts = [change(text) for text in TEXTS]
    for number, text in enumerate(texts):
        (tmp_path / f"{number}.tf").write_bytes(text.encode())
    subprocess.run([reference("tofu"), "fmt", "-list=false"], cwd=tmp_path, check=True)
    for number, text in enumerate(texts):
        assert format_source(Source("main.tf", text)) == (tmp_path / f"{number}.tf").read_bytes().decode()


def our_outline(body):
    return sorted(body.attributes), [(each.type, each.labels, our_outline(each.body)) for each in body.blocks]


def their_outline(body):
    names, blocks = [], []
    for node in body.children:
        if node.data == "attribute":
            names.append(text_of(node.children[0]))
        elif node.data == "block":
            parts = [each for each in node.children if isinstance(each, lark.Tree) and "new_line" not in each.data]
            kind, *labels = (text_of(each).strip('"') for each in parts[:-1])
            blocks.append((kind, tuple(labels), their_outline(parts[-1])))
    return sorted(names), blocks


def text_of(tree):
    return "".join(tree.scan_values(lambda token: True))


def test_python_hcl2_finds_the_same_blocks_and_attributes():
    compared = 0
    for text in TEXTS:
        ours = our_outline(parse_file(Source("main.tf", text)))
        try:
            tree = hcl2.parses_to_tree(text)
        except lark.LarkError:
            continue
        assert ours == their_outline(tree.children[0])
        compared += 1
    print(f"python-hcl2 read {compared} of {len(TEXTS)} files")
    assert compared > len(TEXTS) // 2
