"""Times the apply of a cluster with many pools in the sandbox, by default and with -parallelism=10.

Run it as `python benchmarks/waiting.py [POOLS [DELAY]]`.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ENGINE = Path(sys.executable).parent / "engine"
CONFIGURATION = """
terraform {
  required_providers {
    scaleway = { source = "scaleway/scaleway" }
  }
}

variable "pools" { type = number }

resource "scaleway_vpc_private_network" "main" {}

resource "scaleway_k8s_cluster" "main" {
  name                        = "many"
  version                     = "1.35.3"
  cni                         = "cilium"
  private_network_id          = scaleway_vpc_private_network.main.id
  delete_additional_resources = false
}

resource "scaleway_k8s_pool" "each" {
  count      = var.pools
  cluster_id = scaleway_k8s_cluster.main.id
  name       = "pool-${count.index}"
  node_type  = "DEV1-M"
  size       = 1
}
"""


def apply_seconds(pools: int, delay: float, *flags: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "main.tf").write_text(CONFIGURATION)
        command = [str(ENGINE), "-sandbox", "apply", "-auto-approve", f"-var=pools={pools}", *flags]
        environment = os.environ | {"ENGINE_SANDBOX_DELAY": str(delay)}
        began = time.perf_counter()
        subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - began


def main(pools: str = "100", delay: str = "3") -> None:
    # The cluster takes one delay, and then all its pools take another.
    critical_path = 2 * float(delay)
    default = apply_seconds(int(pools), float(delay))
    print(f"default:         {default:5.2f} s, {default / critical_path:.2f}x the critical path of {critical_path:g} s")
    limited = apply_seconds(int(pools), float(delay), "-parallelism=10")
    print(f"-parallelism=10: {limited:5.2f} s, {limited / default:.2f}x the default")


if __name__ == "__main__":
    main(*sys.argv[1:])
