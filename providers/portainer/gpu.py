"""portainer_kubernetes_gpu."""

from __future__ import annotations

from language.diagnostics import error
from language.values.types import BOOL, NUMBER, STRING
from providers.driver.api import Api
from providers.driver.errors import ApiError, missing_credentials
from providers.driver.fields import NUMBER_MAP, Data, Fields, computed, computed_block, required
from providers.driver.mapping import camel_case, from_api
from providers.driver.model import DataSource
from providers.driver.operation import Operation
from providers.portainer.session import HOW_TO_SIGN_IN

_NODE: Fields = {
    "name": computed(STRING, "The node's name."),
    "status": computed(STRING, "Ready, Degraded or Not Available."),
    "status_reason": computed(STRING, "Why it isn't ready."),
    "capacity": computed(NUMBER_MAP, "The GPUs that it has."),
    "allocatable": computed(NUMBER_MAP, "Those that pods may use."),
    "allocated": computed(NUMBER_MAP, "Those that pods do use."),
}
_WORKLOAD: Fields = {
    "pod_name": computed(STRING, "The pod's name."),
    "namespace": computed(STRING, "Its namespace."),
    "node_name": computed(STRING, "Its node. Empty while it has none."),
    "pod_phase": computed(STRING, "Such as Pending or Running."),
    "owner_kind": computed(STRING, "The kind of what owns it."),
    "owner_name": computed(STRING, "The name of what owns it."),
    "scheduling_issue": computed(STRING, "Why it has no node. Empty if nothing is wrong."),
    "gpu_requests": computed(NUMBER_MAP, "The GPUs that it asks for.", api="GPURequests"),
}
_FIELDS: Fields = {
    "endpoint_id": required(NUMBER, "The environment's id.", api=None),
    "gpu_node_count": computed(NUMBER, "How many nodes have GPUs.", api="Summary.GPUNodeCount"),
    "degraded_count": computed(NUMBER, "How many of them are degraded.", api="Summary.DegradedCount"),
    "operator_detected": computed(BOOL, "Whether the GPU operator runs.", api="Summary.OperatorDetected"),
    "device_plugin_detected": computed(BOOL, "Whether a device plugin runs.", api="Summary.DevicePluginDetected"),
    "total_capacity": computed(NUMBER_MAP, "GPUs by resource, such as nvidia.com/gpu.", api="Summary.TotalCapacity"),
    "total_allocatable": computed(NUMBER_MAP, "Those that pods may use.", api="Summary.TotalAllocatable"),
    "total_allocated": computed(NUMBER_MAP, "Those that pods do use.", api="Summary.TotalAllocated"),
    "nodes": computed_block(_NODE, "The nodes that have GPUs."),
    "workloads": computed_block(_WORKLOAD, "The pods that ask for GPUs, scheduled or not."),
}


class KubernetesGpu(DataSource[Api]):
    """The GPUs of a Kubernetes environment, and the pods that use them. It needs Business Edition."""

    name = "portainer_kubernetes_gpu"
    fields = _FIELDS

    def read(self, op: Operation) -> Data:
        api, environment = self.session, op.state["endpoint_id"]
        try:
            reply = api.get(f"/kubernetes/{environment}/gpu")
        except ApiError as refusal:
            if refusal.status == 401:
                raise missing_credentials("valid Portainer", HOW_TO_SIGN_IN) from refusal
            if refusal.status == 404:
                detail = f"Portainer has no Kubernetes environment {environment}, or is not Business Edition."
                raise error("No GPU information", detail, path=("endpoint_id",)) from refusal
            raise
        return from_api(self.fields, reply, _pascal_case) | {"id": f"portainer-kubernetes-gpu-{environment}"}


def _pascal_case(name: str) -> str:
    return camel_case(f"_{name}")
