"""What Scaleway sells: Kubernetes versions, control planes and machines, as of August 2026."""

from __future__ import annotations

from msgspec import Struct

from providers.sandbox.cloud import Reply, Request, Routes, World, query_number
from providers.sandbox.scaleway.api import REGIONS, ZONES, check_locality, not_found
from providers.sandbox.store import Json

GB = 10**9
_CNIS = ["cilium", "cilium_native", "calico", "kilo", "none"]
_GATES = ["HPAScaleToZero", "CPUManagerPolicyAlphaOptions", "ImageVolume"]
_OLD_GATES = ["DRAAdminAccess", "DynamicResourceAllocation", "PodLevelResources"]
ADMISSION_PLUGINS = ["AlwaysPullImages", "PodNodeSelector", "PodTolerationRestriction"]
KUBELET_ARGUMENTS = {
    "containerLogMaxFiles": "uint16",
    "containerLogMaxSize": "quantity",
    "cpuCFSQuota": "bool",
    "cpuCFSQuotaPeriod": "duration",
    "cpuManagerPolicy": "enum:none|static",
    "cpuManagerPolicyOptions": "map[string]string",
    "enableDebuggingHandlers": "bool",
    "evictionHard": "map[string]string",
    "evictionMinimumReclaim": "map[string]string",
    "imageGCHighThresholdPercent": "uint32",
    "imageGCLowThresholdPercent": "uint32",
    "maxParallelImagePulls": "int32",
    "maxPods": "uint16",
    "registryBurst": "int32",
    "registryPullQPS": "int32",
    "serializeImagePulls": "bool",
}


class Version(Struct, frozen=True):
    cnis: list[str]
    feature_gates: list[str]
    # The days of its release, deprecation and end of life.
    days: tuple[str, str, str]


# Newest first.
VERSIONS = {
    "1.36.1": Version(_CNIS, [*_GATES, "MutatingAdmissionPolicy"], ("2026-07-07", "2027-07-07", "2027-09-07")),
    "1.35.3": Version(_CNIS, [*_GATES, "MutatingAdmissionPolicy"], ("2026-01-19", "2027-01-19", "2027-03-19")),
    "1.34.6": Version(_CNIS, [*_GATES, "MutatingAdmissionPolicy"], ("2025-09-29", "2026-09-29", "2026-11-29")),
    "1.33.10": Version(
        ["cilium", "calico", "kilo", "none"], _GATES + _OLD_GATES, ("2025-09-04", "2026-09-04", "2026-11-04")
    ),
}
CLUSTER_TYPES = tuple(
    family + size
    for family in ("kapsule", "multicloud")
    for size in ("", "-dedicated-4", "-dedicated-8", "-dedicated-16")
)


class Machine(Struct, frozen=True):
    cpus: int
    memory_gib: int
    local_gb: int = 0
    gpus: int = 0
    gpu_name: str = ""
    gpu_memory_gib: int = 0
    zones: tuple[str, ...] = ZONES


_GPU_ZONES = ("fr-par-2", "pl-waw-2")
_SIZES = (2, 4, 6, 8, 12, 16, 24, 32, 48, 64)
MACHINES = {
    "STARDUST1-S": Machine(1, 1, 10),
    "DEV1-S": Machine(2, 2, 20),
    "DEV1-M": Machine(3, 4, 40),
    "DEV1-L": Machine(4, 8, 80),
    "DEV1-XL": Machine(4, 12, 120),
    "GP1-XS": Machine(4, 16, 150),
    "GP1-S": Machine(8, 32, 300),
    "GP1-M": Machine(16, 64, 600),
    "GP1-L": Machine(32, 128, 600),
    "GP1-XL": Machine(48, 256, 600),
    "PLAY2-PICO": Machine(1, 2),
    "PLAY2-NANO": Machine(2, 4),
    "PLAY2-MICRO": Machine(4, 8),
    **{f"PRO2-{size}": Machine(2 << step, 8 << step) for step, size in enumerate(("XXS", "XS", "S", "M", "L"))},
    **{f"POP2-HN-{speed}": Machine(cpus, 2 * cpus) for speed, cpus in ((3, 2), (5, 4), (10, 4))},
    **{
        f"{series}{cpus}C-{cpus * ratio}G": Machine(cpus, cpus * ratio)
        for series, ratio, sizes in (
            ("POP2-", 4, _SIZES),
            ("POP2-HC-", 2, _SIZES),
            ("POP2-HM-", 8, _SIZES),
            ("BASIC2-A", 2, _SIZES[:6]),
            ("BASIC2-A", 4, _SIZES[:6]),
            ("BASIC3-X", 2, _SIZES[:6]),
            ("BASIC3-X", 4, _SIZES[:6]),
            ("COPARM1-", 4, (2, 4, 8, 16, 32)),
            ("COMPUTE3-X", 2, (*_SIZES, 96)),
            ("MEMORY3-X", 8, _SIZES[:-1]),
            ("STANDARD2-A", 4, _SIZES),
            ("STANDARD3-X", 4, _SIZES),
        )
        for cpus in sizes
    },
    "RENDER-S": Machine(10, 42, 400, 1, "P100", 16, ("fr-par-1", "fr-par-2")),
    "GPU-3070-S": Machine(8, 16, 0, 1, "RTX-3070", 8, ("fr-par-2",)),
    **{f"L4-{n}-24G": Machine(8 * n, 48 * n, 0, n, "L4", 24, ("fr-par-1", *_GPU_ZONES)) for n in (1, 2, 4, 8)},
    **{f"L40S-{n}-48G": Machine(8 * n, 96 * n, 0, n, "L40S", 48, _GPU_ZONES) for n in (1, 2, 4, 8)},
    **{f"H100-{n}-80G": Machine(24 * n, 240 * n, 0, n, "H100-PCIe", 80, _GPU_ZONES) for n in (1, 2)},
    **{f"H100-SXM-{n}-80G": Machine(16 * n, 120 * n, 0, n, "H100-SXM", 80, ("fr-par-2",)) for n in (2, 4, 8)},
}

ROUTES = Routes("")


@ROUTES.on("GET", "/metadata")
def _metadata(world: World, request: Request) -> Json:
    return {"platform": "external", "partition": "scw", "domain": "scw.eu"}


@ROUTES.on("GET", "/k8s/v1/regions/{region}/versions")
def _list_versions(world: World, request: Request, region: str) -> Json:
    return {"versions": [describe_version(region, name) for name in VERSIONS]}


@ROUTES.on("GET", "/k8s/v1/regions/{region}/versions/{name}")
def _get_version(world: World, request: Request, region: str, name: str) -> Json:
    if name not in VERSIONS:
        raise not_found("version", name)
    return describe_version(region, name)


@ROUTES.on("GET", "/k8s/v1/regions/{region}/cluster-types")
def _list_cluster_types(world: World, request: Request, region: str) -> Json:
    return describe_cluster_types(list(CLUSTER_TYPES))


@ROUTES.on("GET", "/instance/v1/zones/{zone}/products/servers")
def _list_machines(world: World, request: Request, zone: str) -> Reply:
    check_locality(zone, ZONES)
    names = sorted(name for name, machine in MACHINES.items() if zone in machine.zones)
    size = query_number(request, "per_page", 50)
    start = (query_number(request, "page", 1) - 1) * size
    servers = {name: _describe_machine(MACHINES[name]) for name in names[start : start + size]}
    return Reply(200, {"servers": servers}, {"X-Total-Count": str(len(names))})


def describe_version(region: str, name: str) -> Json:
    check_locality(region, REGIONS)
    version = VERSIONS[name]
    moments = (f"{day}T00:00:00Z" for day in version.days)
    return {
        "region": region,
        "name": name,
        "label": f"Kubernetes {name}",
        "available_cnis": version.cnis,
        "available_container_runtimes": ["containerd"],
        "available_feature_gates": version.feature_gates,
        "available_admission_plugins": ADMISSION_PLUGINS,
        "available_kubelet_args": KUBELET_ARGUMENTS,
        **dict(zip(("released_at", "deprecated_at", "end_of_life_at"), moments, strict=True)),
    }


def upgrades_of(name: str) -> list[str]:
    """The next minor, if there is one. Each minor is offered in one patch only."""
    return [each for each in VERSIONS if int(each.split(".")[1]) == int(name.split(".")[1]) + 1]


def dedicated_gb(cluster_type: str) -> int:
    """The memory of a dedicated control plane, or 0 for a shared one."""
    return int(cluster_type.partition("-dedicated-")[2] or 0)


def max_nodes(cluster_type: str) -> int:
    return {0: 150, 4: 250}.get(dedicated_gb(cluster_type), 500)


def describe_cluster_types(names: list[str]) -> Json:
    return {"cluster_types": [_describe_cluster_type(name) for name in names], "total_count": len(names)}


def _describe_cluster_type(name: str) -> Json:
    dedicated = dedicated_gb(name) > 0
    return {
        "name": name,
        "region": "",
        "availability": "available",
        "max_nodes": max_nodes(name),
        "commitment_delay": "2592000s" if dedicated else "0s",
        "sla": 99.5 if dedicated else 0,
        "resiliency": "high_availability" if dedicated else "standard",
        "memory": (dedicated_gb(name) or 4) * GB,
        "dedicated": dedicated,
        "audit_logs_supported": dedicated,
        "max_etcd_size": 200_000_000 if dedicated else 55_000_000,
    }


def _describe_machine(machine: Machine) -> Json:
    """Prices and bandwidths are made up."""
    bandwidth = machine.cpus * 100_000_000
    hourly_price = machine.cpus / 100 + machine.gpus
    gpu = {"gpu_manufacturer": "NVIDIA", "gpu_name": machine.gpu_name, "gpu_memory": machine.gpu_memory_gib << 30}
    local = {"min_size": GB, "max_size": 800 * GB} if machine.local_gb else {"min_size": 0, "max_size": 0}
    return {
        "alt_names": [],
        "arch": "x86_64",
        "ncpus": machine.cpus,
        "ram": machine.memory_gib << 30,
        "gpu": machine.gpus,
        "gpu_info": gpu if machine.gpus else None,
        "mig_profile": None,
        "volumes_constraint": {"min_size": 0, "max_size": machine.local_gb * GB},
        "per_volume_constraint": {"l_ssd": local},
        "scratch_storage_max_size": 0,
        "scratch_storage_max_volumes_count": 0,
        "monthly_price": round(hourly_price * 730, 2),
        "hourly_price": hourly_price,
        "capabilities": {
            "boot_types": ["local", "rescue"],
            "placement_groups": True,
            "block_storage": True,
            "hot_snapshots_local_volume": bool(machine.local_gb),
            "private_network": 8,
            "max_file_systems": 0,
        },
        "network": {
            "ipv6_support": True,
            "sum_internal_bandwidth": bandwidth,
            "sum_internet_bandwidth": bandwidth,
            "interfaces": [{"internal_bandwidth": bandwidth, "internet_bandwidth": bandwidth}],
        },
        "block_bandwidth": bandwidth // 2,
        "end_of_service": False,
    }
