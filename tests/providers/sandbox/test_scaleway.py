import pytest

from providers.sandbox import trouble

K, V = "/k8s/v1/regions/fr-par", "/vpc/v2/regions/fr-par"
CLUSTER = {"name": "c", "version": "1.34.6", "cni": "cilium"}
POOL = {"name": "p", "node_type": "DEV1-M", "size": 2}


@pytest.fixture
def network(client):
    return client.post(f"{V}/private-networks", json={"name": "n"}).json()["id"]


@pytest.fixture
def cluster(client, network):
    return f"{K}/clusters/" + client.post(f"{K}/clusters", json=CLUSTER | {"private_network_id": network}).json()["id"]


@pytest.fixture
def pool(client, cluster):
    return f"{K}/pools/" + client.post(f"{cluster}/pools", json=POOL).json()["id"]


def blamed(reply):
    assert (reply.status_code, reply.json()["type"]) == (400, "invalid_arguments")
    return reply.json()["details"][0]["argument_name"]


def test_the_statuses_of_a_cluster_and_its_pool(client, cluster, wait):
    def status(path):
        return client.get(path).json().get("status", "gone")

    def nodes():
        return [node["status"] for node in client.get(f"{cluster}/nodes").json()["nodes"]]

    wait(0.9)
    assert status(cluster) == "creating"
    wait(0.1)
    assert status(cluster) == "pool_required"
    pool = f"{K}/pools/" + client.post(f"{cluster}/pools", json=POOL).json()["id"]
    assert (status(cluster), status(pool), nodes()) == ("creating", "scaling", ["creating"] * 2)
    wait()
    assert (status(cluster), status(pool), nodes()) == ("ready", "ready", ["ready"] * 2)
    assert client.patch(pool, json={"tags": ["a"]}).json()["status"] == "ready"
    client.patch(pool, json={"size": 1})
    assert (status(pool), nodes()) == ("scaling", ["ready", "deleting"])
    client.post(f"{cluster}/upgrade", json={"version": "1.35.3", "upgrade_pools": True})
    assert (status(cluster), status(pool)) == ("updating", "upgrading")
    assert client.delete(pool).json()["status"] == "deleting"
    assert client.patch(pool, json={}).json()["type"] == "transient_state"
    wait()
    assert (status(cluster), status(pool), nodes()) == ("pool_required", "gone", [])


@pytest.mark.parametrize(
    "change",
    [
        {"private_network_id": None},
        {"private_network_id": "fr-par/11111111-1111-1111-1111-111111111111"},
        {"version": "1.24.3"},
        {"version": "1.35"},
        {"cni": "weave"},
        {"type": "huge"},
        {"name": ""},
        {"tags": "a"},
        {"feature_gates": ["Other"]},
    ],
    ids=str,
)
def test_clusters_that_are_refused(client, network, sandbox, change):
    reply = client.post(f"{K}/clusters", json=CLUSTER | {"private_network_id": network} | change)
    assert blamed(reply) == next(iter(change))
    assert len(sandbox.objects()) == 1


@pytest.mark.parametrize(
    "change",
    [
        {"name": "p"},
        {"node_type": "DEV1-S"},
        {"node_type": "H100-1-80G"},
        {"node_type": "external"},
        {"zone": "nl-ams-1"},
        {"root_volume_type": "b_ssd"},
        {"root_volume_type": "l_ssd", "node_type": "PRO2-XXS"},
        {"root_volume_size": 41 * 10**9},
        {"size": -1},
        {"kubelet_args": {"other": "1"}},
    ],
    ids=str,
)
def test_pools_that_are_refused(client, cluster, pool, change):
    assert blamed(client.post(f"{cluster}/pools", json=POOL | {"name": "q"} | change)) == next(iter(change))


def test_upgrades_and_rules_that_are_refused(client, cluster, pool):
    for version in ("1.36.1", "1.34.6", "1.33.10"):
        assert blamed(client.post(f"{cluster}/upgrade", json={"version": version})) == "version"
    assert blamed(client.post(f"{pool}/upgrade", json={"version": "1.35.3"})) == "version"
    for rules in ([{}], [{"ip": "10.0.0.0/8", "scaleway_ranges": True}], [{"scaleway_ranges": True}] * 2):
        assert blamed(client.put(f"{cluster}/acls", json={"acls": rules})) == "acls"


@pytest.mark.parametrize("with_network", [False, True])
def test_a_network_is_in_use_until_its_cluster_is_gone(client, network, cluster, pool, sandbox, wait, with_network):
    client.delete(cluster, params={"with_additional_resources": with_network})
    assert client.delete(f"{V}/private-networks/{network}").json()["precondition"] == "resource_still_in_use"
    wait()
    assert client.delete(f"{V}/private-networks/{network}").status_code == (404 if with_network else 204)
    assert sandbox.objects() == []


def test_lists_are_paged_and_names_match_in_part(client):
    for number in range(25):
        client.post(f"{V}/vpcs", json={"name": f"vpc-{number}"})
    second = client.get(f"{V}/vpcs", params={"page": 2}).json()
    assert (second["total_count"], second["vpcs"][0]["name"], len(second["vpcs"])) == (
        25,
        "vpc-20",
        5,
    )
    assert client.get(f"{V}/vpcs", params={"name": "c-2"}).json()["total_count"] == 6
    assert client.get("/vpc/v2/regions/nl-ams/vpcs").json() == {"total_count": 0, "vpcs": []}


def test_shortages(client, cluster, pool, sandbox):
    with sandbox.world() as world:
        trouble.exhaust_capacity(world.store, "DEV1-M")
        trouble.set_quota(world.store, "scaleway_k8s_pool", 2)
    assert client.patch(pool, json={"size": 3}).json()["type"] == "out_of_stock"
    assert client.get(pool).json()["size"] == 2
    other = POOL | {"node_type": "GP1-XS"}
    assert client.post(f"{cluster}/pools", json=other | {"name": "q"}).is_success
    assert client.post(f"{cluster}/pools", json=other | {"name": "r"}).json()["type"] == "quotas_exceeded"


def test_credentials_are_needed_and_an_unknown_call_is_not_a_404(client, cluster):
    assert client.get(cluster, headers={"X-Auth-Token": ""}).json()["type"] == "denied_authentication"
    assert client.get(f"{cluster}/other").status_code == 501
