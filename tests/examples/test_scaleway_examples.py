import pytest

from tests.support.stack import example


@pytest.mark.parametrize("name", ["kapsule", "multicloud", "cluster-settings", "pool-replacement"])
def test_an_example_applies_plans_no_change_and_is_destroyed(folder, name):
    folder.write(example(name)).run("fmt", "-check")
    assert "Warning" not in folder.run("-sandbox", "apply", "-auto-approve").stdout
    assert "scaleway_k8s_pool" in {each["type"] for each in folder.json("sandbox", "list", "-json")}
    folder.run("-sandbox", "plan", "-detailed-exitcode")
    folder.run("-sandbox", "destroy", "-auto-approve")
    assert folder.json("sandbox", "list", "-json") == []


def test_without_credentials_or_the_sandbox_the_error_names_both(folder, tmp_path):
    folder.environment = {
        name: text for name, text in folder.environment.items() if not name.startswith(("SCW", "SCAL"))
    }
    folder.environment["SCW_CONFIG_PATH"] = str(tmp_path / "none.yaml")
    folder.write(example("kapsule")).run("validate")
    message = folder.run("plan", status=1).stderr
    assert "SCW_SECRET_KEY" in message and "-sandbox" in message
