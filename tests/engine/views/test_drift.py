"""Which drift a plan shows."""

import shutil

from tests.support.tools import ROOT


def test_drift_is_shown_only_beside_changes_and_in_attributes_that_are_used(folder):
    shutil.copytree(ROOT / "examples/kapsule", folder.path / "cluster")
    folder.write('module "cluster" { source = "./cluster" }').run("-sandbox", "init")
    folder.run("-sandbox", "apply", "-auto-approve")
    folder.run("sandbox", "grow", "gpu")

    def shows_drift():
        return "scaleway_k8s_pool.gpu has changed" in folder.run("-sandbox", "plan").stdout

    folder.write('output "size" { value = scaleway_k8s_pool.gpu.current_size }', "cluster/more.tf")
    assert not shows_drift()
    folder.write('output "size" { value = module.cluster.size }', "more.tf")
    assert shows_drift()
    folder.write('output "size" {\n value = 1\n depends_on = [scaleway_k8s_pool.gpu]\n}', "cluster/more.tf")
    assert not shows_drift()
