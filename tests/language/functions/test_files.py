import hashlib
import os

import pytest

from language.diagnostics import EngineError
from language.values.json_codec import to_plain
from language.values.model import SENSITIVE, UNKNOWN, Marked
from tests.support.console import value_of

SITE = ["a.txt", "b.md", ".x", "a*b", "d/c.txt", "d/e/f.txt"]


@pytest.fixture
def run(tmp_path):
    # Wildcards in the name of the root module's own folder must not count.
    folder = tmp_path / "root[1]"

    def evaluate(expression, files=()):
        for name, data in dict(files).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
        return value_of(expression, folder)

    folder.mkdir()
    evaluate.folder = folder
    return evaluate


def test_file_keeps_every_byte_and_composes_accents(run):
    data = "\ufeffe\u0301\r\n".encode()
    assert run('file("none/../a")', {"a": data}) == "\ufeffé\r\n"
    assert run('filesha256("a")') == hashlib.sha256(data).hexdigest()
    assert run('abspath("x/../a")') == str(run.folder / "a")


def test_a_home_folder_is_expanded(run, monkeypatch):
    monkeypatch.setenv("HOME", str(run.folder / "home"))
    assert run('file("~/a")', {"home/a": b"x"}) == "x"


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ('file("none")', 'there is no file at "none"'),
        ('filemd5("none")', 'there is no file at "none"'),
        ('file("d")', "Is a directory"),
        ('file("d/binary")', "not UTF-8"),
        ('file("a\\u0000")', "null character"),
        ('fileexists("d")', "a folder"),
        ('fileset(".", "{a")', "unfinished"),
        ('fileset(".", "[a")', "unfinished"),
        ('fileset(".", "' + "{a,b}" * 40 + '")', "limit"),
    ],
)
def test_faults_are_named(run, expression, message):
    with pytest.raises(EngineError, match=message):
        run(expression, {"d/binary": b"\xff"})


def test_a_huge_file_is_refused_unread(run):
    with open(run.folder / "huge", "wb") as sparse:
        sparse.truncate(2**32)
    with pytest.raises(EngineError, match="larger than the limit"):
        run('file("huge")')


@pytest.mark.parametrize(
    ("pattern", "wanted"),
    [
        ("**", SITE),
        ("*", SITE[:4]),
        ("**.txt", ["a.txt"]),
        ("**/*.txt", ["a.txt", "d/c.txt", "d/e/f.txt"]),
        ("d/**/", ["d/c.txt", "d/e/f.txt"]),
        ("{d/c,{a,b}}.{txt,md}", ["a.txt", "b.md", "d/c.txt"]),
        ("[^a.]*", ["b.md"]),
        ("[!a.]*", ["b.md"]),
        ("a\\\\*?", ["a*b"]),
        ("../s/./a.txt", ["a.txt"]),
        ("d", []),
        ("[z-a]", []),
    ],
)
def test_fileset(run, pattern, wanted):
    assert to_plain(run(f'fileset("s", "{pattern}")', {f"s/{name}": b"" for name in SITE})) == sorted(wanted)


def test_fileset_follows_links_but_not_in_circles(run):
    run("1", {"s/a": b"", "other/b": b""})
    os.symlink("../other", run.folder / "s/link")
    os.symlink(".", run.folder / "s/circle")
    assert to_plain(run('fileset("s", "**")')) == ["a", "link/b"]
    os.symlink("none", run.folder / "s/broken")
    with pytest.raises(EngineError, match="link to nothing"):
        run('fileset("s", "*")')


def test_many_stars_end(run):
    assert not run('fileset(".", "' + "*a" * 30 + 'b")', {"a" * 200: b""}).items


def test_templates(run):
    files = {"outer": b'\xef\xbb\xbf${templatefile("inner", { b = a })}\r\n', "inner": b"${b}"}
    assert run('templatefile("outer", { a = 1 })', files) == "1\r\n"
    assert to_plain(run('templatefile("inner", { b = [1] })')) == [1]
    assert run('templatefile("inner", { b = "x", unused = sensitive(1) })') == Marked("x", SENSITIVE)
    assert run('templatefile("none", local.unknown)') == UNKNOWN
    assert value_of("templatestring(t, { a = 1 })", t="${a}") == "1"


@pytest.mark.parametrize(
    ("template", "message"),
    [
        (b"\n${try(b, 1)}", 'it has no "b", which the template uses at t:2'),
        (b"\n\n${a.missing}", "t:3"),
        (b"${", "t:1"),
        (b'${templatefile("t", { a = a })}${try(templatefile("t", { a = a }), "")}', "too deeply"),
    ],
)
def test_faults_in_a_template_are_placed(run, template, message):
    with pytest.raises(EngineError, match=message):
        run('templatefile("t", { a = {}, password = sensitive("x") })', {"t": template})
