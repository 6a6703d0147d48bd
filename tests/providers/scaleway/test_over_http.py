"""The driver with credentials and a real state file, against the sandbox served on a port."""

import json

import pytest

from tests.support.sandbox import served
from tests.support.stack import example

KEY = "abcdef01-2345-4678-9abc-def012345678"


@pytest.fixture
def account(folder, tmp_path):
    with served(tmp_path) as url:
        (tmp_path / "config.yaml").write_text(f"secret_key: {KEY}\ndefault_project_id: 00000000{KEY[8:]}\n")
        kept = {name: text for name, text in folder.environment.items() if not name.startswith(("SCW", "SCALEWAY"))}
        folder.environment = kept | {
            "SCW_API_URL": url,
            "SCW_CONFIG_PATH": str(tmp_path / "config.yaml"),
            "NO_PROXY": "127.0.0.1",
            "TF_LOG": "debug",
        }
        yield folder


def test_what_the_real_provider_adds_to_a_state_is_kept_and_no_secret_is_logged(account):
    log = account.write(example("kapsule")).run("apply", "-auto-approve").stderr
    path = account.path / "terraform.tfstate"
    state = json.loads(path.read_text())

    def cluster(state):
        return next(each for each in state["resources"] if each["type"] == "scaleway_k8s_cluster")["instances"][0]

    attributes = cluster(state)["attributes"]
    assert cluster(state)["identity"] == {"id": attributes["id"].removeprefix("fr-par/"), "region": "fr-par"}
    assert "POST /k8s/v1/regions/fr-par/clusters: 200" in log
    assert KEY not in log + path.read_text() and attributes["kubeconfig"][0]["token"] not in log

    cluster(state)["private"] = "eyJhIjoxfQ=="
    attributes["novel"] = attributes["autoscaler_config"][0]["novel"] = "kept"
    path.write_text(json.dumps(state))
    account.run("plan", "-detailed-exitcode")
    account.write(example("kapsule").replace('"cilium"', '"cilium"\ntags = ["a"]')).run("apply", "-auto-approve")
    updated = cluster(json.loads(path.read_text()))
    assert (updated["private"], updated["attributes"]["tags"]) == ("eyJhIjoxfQ==", ["a"])
    assert updated["attributes"]["novel"] == updated["attributes"]["autoscaler_config"][0]["novel"] == "kept"
