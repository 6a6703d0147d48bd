import socket
from base64 import b64decode

import httpx
import pytest

from tests.support.sandbox import served

VPCS = "/vpc/v2/regions/fr-par/vpcs"


@pytest.fixture
def client(folder):
    (folder.path / "kubeconfig").write_text("a real one")
    with (
        served(folder.path, "-kubeconfig", "kubeconfig") as url,
        httpx.Client(base_url=url, headers={"X-Auth-Token": "t"}, trust_env=False) as found,
    ):
        yield found


def test_a_control_acts_on_a_running_server(folder, client):
    folder.run("sandbox", "fail", "drop", "-count=1", "-when=after", "-match=POST /vpc")
    assert client.get(VPCS).json()["total_count"] == 0
    with pytest.raises(httpx.RemoteProtocolError):
        client.post(VPCS, json={"name": "a"})
    (vpc,) = client.get(VPCS).json()["vpcs"]
    assert folder.json("sandbox", "list", "-json") == [
        {"type": "scaleway_vpc", "id": f"fr-par/{vpc['id']}", "name": "a"}
    ]
    assert client.delete(f"{VPCS}/{vpc['id']}").status_code == 204
    assert client.post(VPCS, json={"name": "b"}).status_code == 200
    taken = folder.run("sandbox", "serve", "-port", client.base_url.port, status=1)
    assert f"Port {client.base_url.port}" in taken.stderr


def test_what_it_gives_out_and_what_it_refuses(client):
    body = {"name": "c", "type": "multicloud", "version": "1.35.3", "cni": "kilo"}
    cluster = client.post("/k8s/v1/regions/fr-par/clusters", json=body).json()["id"]
    path = f"/k8s/v1/regions/fr-par/clusters/{cluster}/kubeconfig"
    assert b64decode(client.get(path).json()["content"]) == b"a real one"
    assert client.get(path, headers={"Host": "example.com"}).status_code == 421
    assert client.post(VPCS, content=b"{").status_code == 400
    assert client.get("/other").status_code == 404
    with socket.create_connection(("127.0.0.1", client.base_url.port)) as connection:
        connection.sendall(f"POST {VPCS} HTTP/1.1\r\nContent-Length: {2**24 + 1}\r\n\r\n".encode())
        assert connection.recv(12) == b"HTTP/1.1 413"
