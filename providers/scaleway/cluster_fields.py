"""The attributes of scaleway_k8s_cluster."""

from __future__ import annotations

from language.values.types import BOOL, NUMBER, STRING
from providers.driver.checks import between, cidr, ip_address, matching, one_of
from providers.driver.fields import STRINGS, Check, Field, block, computed, computed_block, optional, required
from providers.scaleway import common, ids
from providers.scaleway.versions import is_version

_DAYS = ("any", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_CNIS = ("cilium", "cilium_native", "calico", "kilo", "none", "weave", "flannel")

_AUTO_UPGRADE = {
    "enable": required(BOOL, "Whether Scaleway installs patch versions.", api="enabled", send="enable"),
    "maintenance_window_start_hour": required(
        NUMBER, "The hour, in UTC, when it may start.", api="maintenance_window.start_hour", check=between(0, 23)
    ),
    "maintenance_window_day": required(
        STRING, "`any`, or a day such as `monday`.", api="maintenance_window.day", check=one_of(*_DAYS)
    ),
}
_AUTOSCALER = {
    "disable_scale_down": optional(BOOL, "Never remove nodes.", default=False, api="scale_down_disabled"),
    "scale_down_delay_after_add": optional(STRING, "How long after adding a node none is removed.", default="10m"),
    "scale_down_unneeded_time": optional(STRING, "How long a node is unneeded before it goes.", default="10m"),
    "estimator": optional(STRING, "How nodes needed are counted.", default="binpacking", check=one_of("binpacking")),
    "expander": optional(
        STRING,
        "Which pool grows: `random`, `most_pods`, `least_waste`, `priority` or `price`.",
        default="random",
        check=one_of("random", "most_pods", "least_waste", "priority", "price"),
    ),
    "ignore_daemonsets_utilization": optional(BOOL, "Leave DaemonSets out of a node's use.", default=False),
    "balance_similar_node_groups": optional(BOOL, "Keep similar pools the same size.", default=False),
    "expendable_pods_priority_cutoff": optional(NUMBER, "Pods of a lower priority get no new node.", default=-10),
    "scale_down_utilization_threshold": optional(
        NUMBER,
        "The share of a node in use below which it may go.",
        default=0.5,
        fractional=True,
        # The API keeps 32 bits of it.
        from_api=lambda share: round(share, 6),
        same=lambda before, after: round(before, 6) == round(after, 6),
    ),
    "max_graceful_termination_sec": optional(NUMBER, "Seconds that pods get to end when a node goes.", default=600),
    "skip_nodes_with_local_storage": optional(
        BOOL, "Never remove a node whose pods use local storage.", computed=True, essential=True
    ),
    "log_level": optional(NUMBER, "How much the autoscaler logs.", computed=True, essential=True),
}
_OPEN_ID_CONNECT = {
    "issuer_url": required(STRING, "The identity provider's URL."),
    "client_id": required(STRING, "The client that tokens must be issued for."),
    "username_claim": optional(STRING, "The claim that holds the user's name."),
    "username_prefix": optional(STRING, "Put in front of users' names."),
    "groups_claim": optional(STRINGS, "The claims that hold the user's groups."),
    "groups_prefix": optional(STRING, "Put in front of groups' names."),
    "required_claim": optional(STRINGS, "Claims that a token must have, each as `key=value`."),
}
_KUBECONFIG = {
    "config_file": computed(STRING, "The whole file."),
    "host": computed(STRING, "The API server's URL."),
    "cluster_ca_certificate": computed(STRING, "Its CA's certificate, in base64."),
    "token": computed(STRING, "The administrator's token."),
}


def _network(description: str, check: Check, **options: object) -> Field:
    return optional(STRING, description, computed=True, replaces=True, essential=True, check=check, **options)


FIELDS = {
    "name": required(STRING, "The cluster's name."),
    "description": optional(STRING, "Free text.", default=""),
    "type": optional(
        STRING,
        "`kapsule` or `multicloud`, alone or with `-dedicated-4`, `-8` or `-16`. "
        "A change to a type that Scaleway doesn't offer this cluster replaces it.",
        computed=True,
        essential=True,
        advice=matching("(kapsule|multicloud).*", 'a type that starts with "kapsule" or "multicloud"'),
    ),
    "version": required(
        STRING, "Kubernetes x.y.z, or x.y when `auto_upgrade` is enabled.", check=is_version, send=None
    ),
    "cni": required(
        STRING,
        "The network plugin: `cilium`, `cilium_native`, `calico`, `kilo` or `none`.",
        replaces=True,
        advice=one_of(*_CNIS),
    ),
    "private_network_id": optional(
        STRING,
        "Its private network. A Kapsule cluster needs one, and a multicloud cluster can't have one. "
        "Changing or removing it replaces the cluster.",
        check=ids.is_id,
        same=ids.same_id,
        to_api=lambda identifier: ids.bare(identifier) or None,
        refers="scaleway_vpc_private_network",
    ),
    "delete_additional_resources": required(
        BOOL,
        "Whether deleting it also deletes its volumes, its load balancers and a private network left empty.",
        local=True,
        default=False,
    ),
    "upgrade_pools": optional(BOOL, "Whether a new `version` upgrades the pools too.", local=True, default=True),
    "tags": common.TAGS,
    "feature_gates": optional(STRINGS, "Kubernetes feature gates to turn on."),
    "admission_plugins": optional(STRINGS, "Admission plugins to turn on."),
    "apiserver_cert_sans": optional(STRINGS, "Further names for the API server's certificate."),
    "pod_cidr": _network("The pods' network.", cidr, same=common.same_network),
    "service_cidr": _network("The services' network.", cidr, same=common.same_network),
    "service_dns_ip": _network("The DNS service's address.", ip_address),
    "region": common.REGION,
    "project_id": common.PROJECT,
    "auto_upgrade": block(_AUTO_UPGRADE, "Automatic patch upgrades.", computed=True, essential=True),
    "autoscaler_config": block(_AUTOSCALER, "The autoscaler of all its pools.", computed=True, essential=True),
    "open_id_connect_config": block(_OPEN_ID_CONNECT, "Sign-in by OpenID Connect.", computed=True, essential=True),
    "organization_id": common.ORGANIZATION,
    "apiserver_url": computed(STRING, "The API server's URL.", api="cluster_url"),
    "wildcard_dns": computed(STRING, "A name that resolves to all ready nodes.", api="dns_wildcard"),
    "status": computed(STRING, "`ready`, or `pool_required` until it has a pool."),
    "upgrade_available": computed(BOOL, "Whether a newer version is on offer."),
    "kubeconfig": computed_block(_KUBECONFIG, "How to reach it as its administrator.", "one", sensitive=True, api=None),
    **common.RECORD,
}

# What a cluster has when its configuration says nothing. The autoscaler's are not the defaults of a written block.
UNWRITTEN = {
    "type": "kapsule",
    "pod_cidr": "100.64.0.0/15",
    "service_cidr": "10.32.0.0/20",
    "service_dns_ip": "10.32.0.10",
    "auto_upgrade": {"enable": False, "maintenance_window_start_hour": 0, "maintenance_window_day": "any"},
    "autoscaler_config": {name: field.default for name, field in _AUTOSCALER.items()}
    | {
        "expendable_pods_priority_cutoff": 0,
        "max_graceful_termination_sec": 0,
        "skip_nodes_with_local_storage": False,
        "log_level": 2,
    },
}
