import json
from base64 import urlsafe_b64decode

import pytest
from cryptography.hazmat.primitives.asymmetric import padding
from cryptography.hazmat.primitives.hashes import SHA256

from providers.sandbox.cloud import Reply

GROUP = """
resource "yandex_kubernetes_node_group" "g" {
  cluster_id = "cat1"
  scale_policy {
    fixed_scale { size = 1 }
  }
  instance_template {}
}
"""


@pytest.fixture
def configure(rehearsal, monkeypatch):
    with rehearsal.as_if_real() as url:
        address = url.removeprefix("http://")
        monkeypatch.setenv("YC_METADATA_ADDR", address)
        yield lambda settings="": rehearsal.write(
            f'provider "yandex" {{\nendpoint = "{address}"\nplaintext = true\n{settings}\n}}' + GROUP
        )


def exchanged(rehearsal):
    return [each.request for each in rehearsal.exchanges if each.target == "/iam/v1/tokens"]


def test_a_key_beats_a_token_and_signs_with_ps256(rehearsal, configure, private_key, monkeypatch):
    pem = "PLEASE DO NOT REMOVE THIS LINE! Yandex.Cloud SA Key ID <k>\n" + private_key[1]
    (rehearsal.path / "key.json").write_text(json.dumps({"id": "k", "service_account_id": "s", "private_key": pem}))
    monkeypatch.setenv("YC_SERVICE_ACCOUNT_KEY_FILE", str(rehearsal.path / "key.json"))
    configure('token = "t1.a.b"').apply()
    signed, _, signature = exchanged(rehearsal)[0]["jwt"].rpartition(".")
    header, claims = (json.loads(urlsafe_b64decode(part + "==")) for part in signed.split("."))
    assert (header["kid"], claims["iss"], claims["exp"] - claims["iat"]) == ("k", "s", 3600)
    scheme = padding.PSS(padding.MGF1(SHA256()), 32)
    private_key[0].public_key().verify(urlsafe_b64decode(signature + "=="), signed.encode(), scheme, SHA256())
    assert rehearsal.exchanges[-1].headers["authorization"] == "Bearer t1.sandbox.token"


def test_an_iam_token_is_used_as_it_is(rehearsal, configure):
    configure('token = "t1.a.b"').apply()
    assert (exchanged(rehearsal), rehearsal.exchanges[-1].headers["authorization"]) == ([], "Bearer t1.a.b")


def test_an_oauth_token_is_exchanged_again_when_it_runs_out(rehearsal, configure):
    replies = [Reply(200, {"iamToken": "stale", "expiresAt": "2020-01-01T00:00:00.123456789Z"})]
    rehearsal.intercept = lambda _, target: replies.pop() if replies and "/iam/" in target else None
    configure('token = "y0_oauth"').apply()
    assert exchanged(rehearsal)[:2] == [{"yandexPassportOauthToken": "y0_oauth"}] * 2
    assert "Bearer stale" not in [each.headers.get("authorization") for each in rehearsal.exchanges]


def test_a_machines_own_token(rehearsal, configure):
    token = Reply(200, {"access_token": "of-the-machine", "expires_in": 3600})
    rehearsal.intercept = lambda _, target: token if target.startswith("/computeMetadata/") else None
    configure().apply()
    assert rehearsal.exchanges[-1].headers["authorization"] == "Bearer of-the-machine"


def test_no_credentials_stops_the_plan_and_names_both_ways_forward(configure):
    refusal = configure().refusal()
    assert "YC_TOKEN" in refusal and "-sandbox" in refusal


def test_a_bad_key_is_refused_and_not_shown(configure):
    key = json.dumps({"id": "k", "service_account_id": "s", "private_key": "-----BEGIN SECRET"})
    refusal = configure(f"service_account_key_file = {json.dumps(key)}").refusal()
    assert "Invalid Yandex Cloud credentials" in refusal and "SECRET" not in refusal
