import os

import pytest

from engine.cli.dispatch import main
from tests.support.registry import serving, signing
from tests.support.tools import need_offline


@pytest.fixture(scope="session")
def signer():
    with signing() as signer:
        signer.new_key("publisher", "rsa2048")
        signer.new_key("stranger", "ed25519")
        yield signer


@pytest.fixture
def cli_config(tmp_path, folder, monkeypatch):
    """An empty CLI configuration file and home, for this process and for `folder`'s."""
    need_offline()
    monkeypatch.setenv("TF_CLI_CONFIG_FILE", str(tmp_path / "cli.tfrc"))
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(folder.path)
    folder.environment = os.environ
    (tmp_path / "cli.tfrc").touch()
    return tmp_path / "cli.tfrc"


@pytest.fixture
def registry(tmp_path, signer, cli_config, monkeypatch):
    with serving(tmp_path, signer) as registry:
        monkeypatch.setenv("SSL_CERT_FILE", registry.authority)
        yield registry


@pytest.fixture
def engine(cli_config, capsys):
    """Runs a command in this process, and gives all that it printed as one line."""

    def run(*words, status=0):
        actual = main([str(each) for each in words])
        printed = " ".join("".join(capsys.readouterr()).replace("│", "").split())
        assert actual == status, printed
        return printed

    return run
