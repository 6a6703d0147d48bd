import io
import os
import shutil
import tarfile
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.install import archives, hashes
from engine.install.signatures import signer as signer_of
from language.diagnostics import EngineError
from providers.plugin import cache
from tests.support.registry import zipped

DOCUMENT = b"0123  a.zip\n4567  b.zip\n"


@pytest.mark.parametrize("algorithm", ["rsa1024", "dsa1024", "nistp256", "ed25519"])
def test_signatures_that_gnupg_made(signer, algorithm):
    signer.new_key(algorithm, algorithm)
    keys = [signer.public("stranger"), signer.public(algorithm).replace("\n", "\r\n")]
    for options in (), ("--armor", "--textmode", "--digest-algo", "SHA512"):
        signature = signer.sign(algorithm, DOCUMENT, *options)
        assert signer_of(DOCUMENT, signature, keys) == signer.fingerprint(algorithm)[-16:]
        assert signer_of(DOCUMENT + b"x", signature, keys) is None
        assert signer_of(DOCUMENT, signature, keys[:1]) is None


def test_a_subkeys_signature_is_its_primary_keys(signer):
    signer.new_key("primary", "ed25519", "cert")
    signer.gpg("--quick-add-key", signer.fingerprint("primary"), "rsa1024", "sign")
    signature = signer.sign("primary", DOCUMENT)
    assert signer_of(DOCUMENT, signature, [signer.public("primary")]) == signer.fingerprint("primary")[-16:]


def test_a_damaged_signature_never_passes_another_document(signer):
    signature, keys = signer.sign("publisher", DOCUMENT), [signer.public("publisher")]

    @given(st.integers(0, len(signature)), st.binary(max_size=4), st.integers(0, 400))
    def check(at, inserted, removed):
        assert signer_of(b"other", signature[:at] + inserted + signature[at + removed :], keys) is None

    check()


def tarred(entries):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, type_, target in entries:
            member = tarfile.TarInfo(name)
            member.type, member.linkname = type_, target
            archive.addfile(member)
    return buffer.getvalue()


FILE, LINK, HARD = tarfile.REGTYPE, tarfile.SYMTYPE, tarfile.LNKTYPE


@pytest.mark.parametrize(
    "entries",
    [
        [("../outside", FILE, "")],
        [("a/../../outside", FILE, "")],
        [("TMP/outside", FILE, "")],
        [("a", LINK, ".."), ("a/outside", FILE, "")],
        [("a", LINK, ".."), ("a/outside", LINK, "x")],
        [("a", LINK, "TMP")],
        [("a", LINK, "."), ("b", LINK, "a/..")],
        [("a", HARD, "../archive")],
        [("a", tarfile.FIFOTYPE, "")],
    ],
)
def test_nothing_is_unpacked_outside_the_folder(tmp_path, entries):
    entries = [
        (name.replace("TMP", str(tmp_path)), kind, to.replace("TMP", str(tmp_path))) for name, kind, to in entries
    ]
    (tmp_path / "archive").write_bytes(tarred(entries))
    with pytest.raises(EngineError):
        archives.unpack(str(tmp_path / "archive"), "tar", str(tmp_path / "inside"), "it")
    assert sorted(os.listdir(tmp_path)) == ["archive", "inside"]


def test_links_that_stay_inside_are_kept(tmp_path):
    (tmp_path / "archive").write_bytes(tarred([("a/b", FILE, ""), ("c/d", LINK, "../a/b"), ("e", HARD, "a/b")]))
    archives.unpack(str(tmp_path / "archive"), "tar", str(tmp_path / "inside"), "it")
    assert (os.readlink(tmp_path / "inside/c/d"), (tmp_path / "inside/e").is_file()) == ("../a/b", True)


@pytest.mark.parametrize(
    ("data", "said"), [(zipped({"../x": ""}), "outside"), (zipped({"x": "x" * 101}), "more than"), (b"PK", "Cannot")]
)
def test_bad_zip_archives(tmp_path, monkeypatch, data, said):
    monkeypatch.setattr(archives, "MAX_BYTES", 100)
    (tmp_path / "archive").write_bytes(data)
    with pytest.raises(EngineError, match=said):
        archives.unpack(str(tmp_path / "archive"), "zip", str(tmp_path / "inside"), "it")


def test_a_remembered_checksum_is_never_stale(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    package = tmp_path / "package"
    package.mkdir()
    (package / "a").write_text("one")
    first = hashes.folder_hash(str(package))
    assert not (tmp_path / "cache").exists()
    monkeypatch.setattr(hashes, "_SETTLED_SECONDS", 0.03)
    time.sleep(0.05)
    assert hashes.folder_hash(str(package)) == first
    with monkeypatch.context() as unreadable:
        unreadable.delattr(hashes, "_sha256")
        assert hashes.folder_hash(str(package)) == first
    before = (package / "a").stat()
    (package / "a").write_text("two")
    os.utime(package / "a", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert hashes.folder_hash(str(package)) != first


def test_a_version_1_checksum_is_read(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    (tmp_path / "engine/checksums-v1").mkdir(parents=True)
    shutil.copy(Path(__file__).parent / "checksums-v1.sample", tmp_path / "engine/checksums-v1/1-2")
    assert cache.load("checksums", "1-2") == b"2 3 4 5 " + b"ab" * 32
