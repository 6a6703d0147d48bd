"""A real Kubernetes API server on loopback."""

import json
import socket
import ssl
import subprocess
import time
from base64 import b64encode
from contextlib import ExitStack, contextmanager, suppress

import httpx
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.tools import TOOLS, need, need_offline, program

TOKEN = "test-token"
PLUGINS = TOOLS / "plugins"


def need_kubernetes_plugin():
    need_offline()
    need((PLUGINS / "registry.terraform.io/hashicorp/kubernetes").exists(), "terraform-provider-kubernetes")


class Cluster:
    def __init__(self, folder, url):
        self.folder, self.url = folder, url
        self.kubeconfig = folder / "kubeconfig"
        self.authority = folder / "apiserver.crt"

    def get(self, path):
        """The object at `path`, or None."""
        trusted = ssl.create_default_context(cafile=self.authority)
        trusted.verify_flags = ssl.VERIFY_DEFAULT
        answer = httpx.get(self.url + path, headers={"Authorization": "Bearer observer"}, verify=trusted)
        return None if answer.status_code == 404 else answer.raise_for_status().json()

    def requests(self):
        """Every request that was made with TOKEN, from the server's audit log."""
        events = map(json.loads, (self.folder / "audit.log").read_text().splitlines())
        return [(each["verb"], each["requestURI"]) for each in events]

    def write_kubeconfig(self, path, token):
        authority = b64encode(self.authority.read_bytes()).decode()
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "c", "cluster": {"server": self.url, "certificate-authority-data": authority}}],
            "users": [{"name": "u", "user": {"token": token}}],
            "contexts": [{"name": "x", "context": {"cluster": "c", "user": "u"}}],
            "current-context": "x",
        }
        path.write_text(json.dumps(config))


@contextmanager
def running_cluster(folder):
    need_kubernetes_plugin()
    store, peers, port = _free_ports(3)
    cluster = Cluster(folder, f"https://127.0.0.1:{port}")
    pem = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
    (folder / "key").write_bytes(ec.generate_private_key(ec.SECP256R1()).private_bytes(*pem))
    (folder / "tokens").write_text(f"{TOKEN},user,1,system:masters\nobserver,observer,2,system:masters\n")
    rules = [{"level": "Metadata", "users": ["user"], "omitStages": ["ResponseComplete"]}]
    (folder / "policy").write_text(json.dumps({"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": rules}))
    with ExitStack() as stack:

        def start(name, options):
            log = stack.enter_context((folder / f"{name}.log").open("w"))
            command = [program(name), *options.split()]
            process = stack.enter_context(subprocess.Popen(command, cwd=folder, stdout=log, stderr=log))
            stack.callback(process.kill)

        etcd = f"http://127.0.0.1:{store}"
        start(
            "etcd",
            f"--listen-client-urls={etcd} --advertise-client-urls={etcd} --unsafe-no-fsync "
            f"--listen-peer-urls=http://127.0.0.1:{peers}",
        )
        start(
            "kube-apiserver",
            f"--etcd-servers={etcd} --bind-address=127.0.0.1 --secure-port={port} --cert-dir=. "
            "--advertise-address=127.0.0.1 --endpoint-reconciler-type=none --service-cluster-ip-range=10.0.0.0/24 "
            "--service-account-issuer=test --service-account-key-file=key --service-account-signing-key-file=key "
            "--token-auth-file=tokens --audit-policy-file=policy --audit-log-path=audit.log",
        )
        _wait_until_ready(cluster)
        cluster.write_kubeconfig(cluster.kubeconfig, TOKEN)
        cluster.write_kubeconfig(folder / "controller", "observer")
        # Without this controller, a deleted namespace never goes.
        start(
            "kube-controller-manager",
            "--kubeconfig=controller --controllers=namespace --leader-elect=false --secure-port=0",
        )
        yield cluster


def _wait_until_ready(cluster):
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        with suppress(OSError, httpx.HTTPError):
            if cluster.get("/api/v1/namespaces/default"):
                return
        time.sleep(0.3)
    raise AssertionError((cluster.folder / "kube-apiserver.log").read_text()[-3000:])


def _free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]
