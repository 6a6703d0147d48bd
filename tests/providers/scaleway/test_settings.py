import os

import pytest

from language.diagnostics import EngineError
from providers.scaleway.settings import FIELDS, overridden, real_settings, sandbox_settings

KEYS = [f"{digit * 8}-0000-4000-8000-000000000000" for digit in "abcde"]
PROFILES = f"""\
secret_key: {KEYS[0]}
default_zone: fr-par-2
active_profile: work
profiles:
  work:
    secret_key: {KEYS[1]}
    default_region: nl-ams
  home:
    secret_key: {KEYS[2]}
"""


@pytest.fixture(autouse=True)
def config_file(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith(("SCW_", "SCALEWAY_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    (tmp_path / "scw").mkdir()
    return tmp_path / "scw" / "config.yml"


def settings(**block):
    return real_settings(dict.fromkeys(FIELDS) | block)


def test_precedence_is_key_by_key(config_file, monkeypatch):
    config_file.write_bytes(b"\xef\xbb\xbf" + PROFILES.replace("\n", "\r\n").encode())
    found = settings()
    assert (found.secret_key, found.region, found.zone) == (KEYS[1], "nl-ams", "fr-par-2")
    assert (settings(profile="home").secret_key, settings(profile="home").region) == (KEYS[2], "nl-ams")
    assert settings(profile="default").secret_key == KEYS[0]
    assert settings(profile="nowhere").secret_key == KEYS[1]
    assert settings(profile="home", secret_key=KEYS[3]).secret_key == KEYS[3]
    monkeypatch.setenv("SCW_PROFILE", "home")
    assert (settings().secret_key, settings().region) == (KEYS[2], "fr-par")
    monkeypatch.setenv("SCW_TOKEN", KEYS[4])
    monkeypatch.setenv("SCW_REGION", "ams1")
    found = settings(secret_key=KEYS[3], region="pl-waw")
    assert (found.secret_key, found.region) == (KEYS[4], "nl-ams")


def test_a_variable_that_overrides_the_block_is_pointed_out(monkeypatch):
    monkeypatch.setenv("SCW_API_URL", "https://a.example")
    monkeypatch.setenv("SCW_DEFAULT_ZONE", "fr-par-2")
    block = dict.fromkeys(FIELDS) | {"api_url": "https://b.example", "zone": "fr-par-2", "region": "fr-par"}
    assert [each.path for each in overridden(block)] == [("api_url",)]


def test_without_credentials_the_error_names_both_ways_forward():
    with pytest.raises(EngineError, match=r"SCW_SECRET_KEY.*-sandbox"):
        settings()


@pytest.mark.parametrize(
    ("name", "value"), [("SCW_SECRET_KEY", "hunter2"), ("SCW_DEFAULT_ZONE", ""), ("SCW_API_URL", "https://a.example/")]
)
def test_a_bad_variable_is_named_but_not_shown(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(EngineError, match=f"{name} must be") as raised:
        settings(secret_key=KEYS[0])
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a: 1\nsecret_key: hunter2: b", "not valid YAML in UTF-8 on line 2"),
        (b"\xff\xfe", "not valid YAML in UTF-8"),
        (b"- hunter2", "a list or text"),
        (b"active_profile: gone", 'no profile "gone"'),
    ],
)
def test_a_bad_file_is_named_but_not_shown(config_file, content, message):
    config_file.write_bytes(content)
    with pytest.raises(EngineError, match=message) as raised:
        settings()
    assert "hunter2" not in str(raised.value)


def test_the_sandbox_uses_nothing_real(config_file, monkeypatch):
    config_file.write_text("not: valid: yaml")
    monkeypatch.setenv("SCW_SECRET_KEY", KEYS[0])
    found = sandbox_settings(dict.fromkeys(FIELDS) | {"secret_key": KEYS[1], "zone": "pl-waw-1"})
    assert found.secret_key not in KEYS
    assert found.zone == "pl-waw-1"
