"""Every environment exists, with two GPU nodes. A shortage of capacity fills them, and leaves a pod waiting."""

from __future__ import annotations

import re

from providers.sandbox.cloud import Cloud, Refusal, Request, Routes, World, has_bearer_token
from providers.sandbox.store import Json
from providers.sandbox.trouble import lacks_capacity

_ROUTES = Routes("/api")
_GPU = "nvidia.com/gpu"
_GPUS_PER_NODE = 4


def _refuse(status: int, message: str) -> Refusal:
    return Refusal(status, {"message": message, "details": message})


@_ROUTES.on("POST", "/auth")
def _sign_in(world: World, request: Request) -> Json:
    given = {key.lower(): value for key, value in request.body.items()}
    if not (given.get("username") and given.get("password")):
        raise _refuse(400, "Invalid request payload")
    return {"jwt": "sandbox.portainer.token"}


@_ROUTES.on("GET", "/kubernetes/{id}/gpu")
def _gpus(world: World, request: Request, id: str) -> Json:
    if not re.fullmatch("[1-9][0-9]*", id):
        raise _refuse(404, "Unable to find an environment with the specified identifier")
    full = lacks_capacity(world.store, "portainer_kubernetes_gpu")
    used = {"gpu-0": _GPUS_PER_NODE, "gpu-1": _GPUS_PER_NODE} if full else {"gpu-0": 1, "gpu-1": 0}
    workloads = [_workload(f"train-{node}", node, count) for node, count in used.items() if count]
    total = {_GPU: _GPUS_PER_NODE * len(used)}
    return {
        "Summary": {
            "GPUNodeCount": len(used),
            "DegradedCount": 0,
            "OperatorDetected": True,
            "DevicePluginDetected": True,
            "TotalCapacity": total,
            "TotalAllocatable": total,
            "TotalAllocated": {_GPU: sum(used.values())},
        },
        "Nodes": [_node(name, count) for name, count in used.items()],
        "Workloads": [*workloads, _workload("train-waiting", "", 1)] if full else workloads,
    }


def _node(name: str, allocated: int) -> Json:
    capacity = {_GPU: _GPUS_PER_NODE}
    amounts = {"Capacity": capacity, "Allocatable": capacity, "Allocated": {_GPU: allocated} if allocated else None}
    return {"Name": name, "Status": "Ready", "StatusReason": "", **amounts}


def _workload(name: str, node: str, gpus: int) -> Json:
    return {
        "PodName": name,
        "Namespace": "default",
        "NodeName": node,
        "PodPhase": "Running" if node else "Pending",
        "OwnerKind": "Job",
        "OwnerName": "train",
        "SchedulingIssue": "" if node else f"Insufficient {_GPU}",
        "GPURequests": {_GPU: gpus},
    }


CLOUD = Cloud(
    routes=[_ROUTES],
    kinds={},
    admits=lambda request: request.path == "/api/auth" or "x-api-key" in request.headers or has_bearer_token(request),
    refuse=_refuse,
    refuse_field=lambda fault: _refuse(400, "Invalid request payload"),
)
