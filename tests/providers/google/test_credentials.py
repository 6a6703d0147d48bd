import json
from base64 import urlsafe_b64decode
from io import BytesIO

import pytest
import requests

from providers.sandbox.cloud import Reply

ACCOUNT = "b@p.iam.gserviceaccount.com"
IMPERSONATION = f"https://iamcredentials.googleapis.com/v1/projects/-/serviceAccounts/{ACCOUNT}:generateAccessToken"


@pytest.fixture
def url(rehearsal):
    with rehearsal.as_if_real() as found:
        yield found


def config(url, settings=""):
    return f"""
provider "google" {{
  project                 = "p"
  zone                    = "z"
  tpu_v2_custom_endpoint  = "{url}/v2alpha1/"
  compute_custom_endpoint = "{url}/compute/v1/"
  {settings}
}}
data "google_tpu_v2_runtime_versions" "all" {{}}
"""


def headers_sent(rehearsal, url, settings=""):
    rehearsal.write(config(url, settings)).plan()
    return rehearsal.exchanges[-1].headers


@pytest.fixture
def key(url, private_key):
    account = {"client_email": "a@p.iam.gserviceaccount.com", "private_key": private_key[1]}
    return json.dumps({"type": "service_account", "token_uri": f"{url}/token", **account})


def test_the_block_beats_the_environment_where_a_token_beats_a_key(rehearsal, url, key, monkeypatch):
    monkeypatch.setenv("GOOGLE_CREDENTIALS", key)
    monkeypatch.setenv("GOOGLE_OAUTH_ACCESS_TOKEN", "from-the-environment")
    assert headers_sent(rehearsal, url)["authorization"] == "Bearer from-the-environment"
    assert headers_sent(rehearsal, url, f"credentials = {json.dumps(key)}")["authorization"] == "Bearer ya29.sandbox"
    (rehearsal.path / "token").write_text("\ufefffrom-a-file\r\n", "utf-8")
    settings = f'access_token = "{rehearsal.path}/token"'
    assert headers_sent(rehearsal, url, settings)["authorization"] == "Bearer from-a-file"


@pytest.mark.parametrize("variable", ["GOOGLE_CLOUD_KEYFILE_JSON", "GOOGLE_APPLICATION_CREDENTIALS"])
def test_a_key_file_is_exchanged_for_a_token(rehearsal, url, key, monkeypatch, variable):
    (rehearsal.path / "key.json").write_text(json.dumps(json.loads(key) | {"project_id": "p"}))
    monkeypatch.setenv(variable, str(rehearsal.path / "key.json"))
    assert headers_sent(rehearsal, url)["authorization"] == "Bearer ya29.sandbox"
    (exchange,) = rehearsal.writes("POST")
    claims = json.loads(urlsafe_b64decode(exchange.request["assertion"].split(".")[1] + "=="))
    assert claims["iss"] == "a@p.iam.gserviceaccount.com" and "auth/cloud-platform " in claims["scope"]


@pytest.fixture
def token_requests(monkeypatch):
    """Stands in for Google's token services, whose addresses google-auth doesn't let anyone change."""
    seen = []

    def send(_, request, **options):
        seen.append(request)
        reply = requests.Response()
        tokens = {"access_token": "federated", "accessToken": "impersonated", "expires_in": 3600}
        reply.status_code, reply.raw = (
            200,
            BytesIO(json.dumps(tokens | {"expireTime": "2999-01-01T00:00:00Z"}).encode()),
        )
        return reply

    monkeypatch.setattr(requests.Session, "send", send)
    return seen


def test_impersonation(rehearsal, url, token_requests):
    settings = f'access_token = "mine"\nimpersonate_service_account = "{ACCOUNT}"'
    assert headers_sent(rehearsal, url, settings)["authorization"] == "Bearer impersonated"
    assert (token_requests[0].url, token_requests[0].headers["authorization"]) == (IMPERSONATION, "Bearer mine")


def test_external_credentials(rehearsal, url, token_requests):
    audience = "//iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/a/providers/b"
    block = f'audience = "{audience}"\nservice_account_email = "{ACCOUNT}"\nidentity_token = "outside"'
    assert (
        headers_sent(rehearsal, url, f"external_credentials {{\n{block}\n}}")["authorization"] == "Bearer impersonated"
    )
    exchange, impersonation = token_requests[:2]
    assert b"subject_token=outside" in exchange.body
    assert (impersonation.url, impersonation.headers["authorization"]) == (IMPERSONATION, "Bearer federated")


def test_the_project_that_is_billed(rehearsal, url):
    token = 'access_token = "t"\n'
    assert "x-goog-user-project" not in headers_sent(rehearsal, url, token + 'billing_project = "b"')
    token += "user_project_override = true\n"
    assert headers_sent(rehearsal, url, token)["x-goog-user-project"] == "p"
    headers = headers_sent(rehearsal, url, token + 'billing_project = "b"\nrequest_reason = "why"')
    assert (headers["x-goog-user-project"], headers["x-goog-request-reason"]) == ("b", "why")


@pytest.mark.parametrize("text", ["SECRET", '{"type": "service_account", "private_key": "SECRET"}', '["SECRET"]'])
def test_a_bad_key_is_refused_and_not_shown(rehearsal, url, text):
    refusal = rehearsal.write(config(url, f"credentials = {json.dumps(text)}")).refusal()
    assert "Invalid Google credentials" in refusal and "SECRET" not in refusal


def test_a_key_that_google_refuses(rehearsal, url, key):
    rehearsal.intercept = lambda *_: Reply(400, {"error": "invalid_grant", "error_description": "Invalid JWT."})
    assert "invalid_grant" in rehearsal.write(config(url, f"credentials = {json.dumps(key)}")).refusal()


def test_no_credentials_names_both_ways_forward(folder, url):
    folder.environment = {key: value for key, value in folder.environment.items() if "GOOGLE" not in key}
    folder.environment |= {"CLOUDSDK_CONFIG": str(folder.path), "NO_GCE_CHECK": "true"}
    folder.environment |= dict.fromkeys(("GCE_METADATA_HOST", "GCE_METADATA_IP"), url.removeprefix("http://"))
    message = " ".join(folder.write(config(url)).run("plan", status=1).stderr.split())
    assert "GOOGLE_CREDENTIALS" in message and "-sandbox" in message


def test_the_sandbox_reads_no_credentials(rehearsal, url):
    rehearsal.sandboxed = True
    assert headers_sent(rehearsal, f"{url}/elsewhere", 'access_token = "real"')["authorization"] == "Bearer sandbox"


def test_every_page_is_read(rehearsal, url):
    pages = {False: {"nextPageToken": "t"}, True: {"runtimeVersions": [{"version": "b"}, {"version": "a"}]}}
    rehearsal.intercept = lambda _, target: Reply(200, pages["pageToken=t" in target])
    rehearsal.write(config(url, 'access_token = "t"')).apply()
    assert rehearsal.attributes("data.google_tpu_v2_runtime_versions.all")["versions"] == ["a", "b"]
