"""yandex_kubernetes_node_group."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import ClassVar

import msgspec

from language.diagnostics import error
from language.values.model import UNKNOWN
from language.values.types import STRING
from providers.driver.api import segment
from providers.driver.fields import Data, Fields, optional, read_only
from providers.driver.mapping import camel_case, request_path
from providers.driver.model import Candidate, DataSource, ResourceType
from providers.driver.operation import Change, Operation
from providers.driver.plain import known
from providers.driver.protobuf import attributes_of, creation_time, is_blank, message_of
from providers.yandex.node_group_fields import FIELDS
from providers.yandex.session import Session

_UNFINISHED = ("provisioning", "reconciling")
_UNSPECIFIED = "type_unspecified"
_MASKED_WHOLE = ("maintenancePolicy", "workloadIdentityFederation")
_OPTIONAL_PARTS = ("placement_policy", "container_runtime", "container_network", "gpu_settings")


class NodeGroup(ResourceType[Session]):
    """A group of nodes in a Managed Kubernetes cluster."""

    name = "yandex_kubernetes_node_group"
    fields = FIELDS
    timeouts: ClassVar = {"create": "60m", "read": "10m", "update": "60m", "delete": "20m"}
    import_ids = ("{id}",)
    id_pattern = "[a-z0-9]{20}"

    def plan(self, change: Change) -> None:
        if change.online:
            # Credentials that are missing should stop the plan, not the apply.
            _ = self.session
        if change.doomed:
            change.consequences.append("Its nodes are deleted, and their pods evicted.")
        if change.deleting:
            return
        _plan_interfaces(change.planned["instance_template"])
        if change.prior:
            _plan_update(change)
        elif change.create_before_destroy and change.replaces.get("name"):
            _check_name_is_free(change)

    def create(self, op: Operation) -> Data:
        body = message_of(self.fields, op.state)
        operation = op.notes["operation"] = self.session.kubernetes.post(
            "/nodeGroups", body, headers=_key(op), idempotent=True
        )
        return {"id": operation["metadata"]["nodeGroupId"]}

    def finish(self, op: Operation) -> None:
        if "operation" in op.notes:
            op.status("provisioning")
            self.session.follow(op, op.notes["operation"])
        else:
            self._await_end_of(op, _UNFINISHED)

    def read(self, op: Operation) -> Data | None:
        message = self.session.kubernetes.find(_path(op.id))
        return None if message is None else _attributes(message, op.state)

    def update(self, op: Operation) -> None:
        if op.prior["status"] in _UNFINISHED:
            self._await_end_of(op, _UNFINISHED)
        changed = {name: op.state[name] for name in op.changed}
        # With no mask, the API would reset every field that isn't sent.
        if mask := list(_mask(self.fields, op.prior, changed)):
            body: Data = message_of(self.fields, changed) | {"updateMask": ",".join(mask)}
            body.get("nodeTemplate", {}).pop("v4AddressSpec", None)
            if "version" in body:
                body["version"] = {"version": body["version"]}
            operation = self.session.kubernetes.patch(_path(op.id), body, headers=_key(op))
            op.status("reconciling")
            self.session.follow(op, operation)

    def delete(self, op: Operation) -> None:
        if op.state["status"] == "deleting":
            self._await_end_of(op, ("deleting",))
        if operation := self.session.kubernetes.delete(_path(op.id), headers=_key(op)):
            op.status("deleting")
            self.session.follow(op, operation)

    def candidates(self, op: Operation) -> Iterable[Candidate]:
        groups = self.session.kubernetes.token_pages(
            f"/clusters/{segment(op.state['cluster_id'])}/nodeGroups", "nodeGroups"
        )
        return [
            Candidate(_attributes(group, op.state), creation_time(group["createdAt"]))
            for group in groups
            if group.get("name", "") == (op.state["name"] or "")
        ]

    def arguments(self, state: Data) -> Data:
        template = state["instance_template"]
        unset = {"network_acceleration_type": None} if template["network_acceleration_type"] == _UNSPECIFIED else {}
        return {"instance_template": template | unset}

    def _await_end_of(self, op: Operation, statuses: tuple[str, ...]) -> None:
        op.wait(op.id, lambda: (self.read(op) or {}).get("status", ""), lambda status: status not in statuses, str)


class NodeGroupLookup(DataSource[Session]):
    """A node group, found by its id or by its name."""

    name = NodeGroup.name
    fields: ClassVar[Fields] = {
        **read_only(FIELDS, ["version"]),
        "node_group_id": optional(STRING, "Its id.", computed=True, exactly_one=("node_group_id", "name")),
        "name": optional(STRING, "Its name.", computed=True),
        "folder_id": optional(STRING, "Where to look for `name`. Without it, the provider's folder.", computed=True),
    }

    def read(self, op: Operation) -> Data:
        identifier = op.state["node_group_id"] or self._id_by_name(op.state["name"] or "", op.state["folder_id"])
        if (message := self.session.kubernetes.find(_path(identifier))) is None:
            raise error("Not found", f'There is no node group "{identifier}".', path=("node_group_id",))
        return _attributes(message, {}) | {"node_group_id": identifier}

    def _id_by_name(self, name: str, folder: str | None) -> str:
        if not (folder := folder or self.session.folder_id):
            raise error("No folder", 'Set "folder_id" here or in the provider block, or set YC_FOLDER_ID.')
        query = {"folderId": folder, "filter": f"name = {msgspec.json.encode(name).decode()}"}
        groups = self.session.kubernetes.token_pages("/nodeGroups", "nodeGroups", query)
        found = [str(group["id"]) for group in groups if group.get("name") == name]
        if len(found) != 1:
            detail = f'The folder {folder} has {len(found) or "no"} node groups named "{name}".'
            raise error("Several node groups found" if found else "Not found", detail, path=("name",))
        return found[0]


def _path(identifier: str) -> str:
    return f"/nodeGroups/{segment(identifier)}"


def _key(op: Operation) -> dict[str, str]:
    return {"Idempotency-Key": op.request_id}


def _attributes(message: Data, stored: Data) -> Data:
    """Some blocks are always there. The others are if they say something, or were written."""
    always: Data = {name: {} for name in ("allocationPolicy", "deployPolicy", "maintenancePolicy", "versionInfo")}
    template: Data = {name: {} for name in ("resourcesSpec", "bootDiskSpec", "schedulingPolicy")}
    template |= message.get("nodeTemplate", {})
    found = attributes_of(FIELDS, always | message | {"nodeTemplate": template})
    machines, written = found["instance_template"], stored.get("instance_template") or {}
    machines["network_acceleration_type"] = machines["network_acceleration_type"] or _UNSPECIFIED
    for name in _OPTIONAL_PARTS:
        if is_blank(machines[name]):
            machines[name] = written.get(name) and dict.fromkeys(written[name])
    if is_blank(found["workload_identity_federation"]):
        found["workload_identity_federation"] = stored.get("workload_identity_federation") and {"enabled": False}
    return found


def _mask(fields: Fields, before: Data, after: Data, prefix: str = "") -> Iterator[str]:
    """The API's path of each change, down to the leaves of single blocks."""
    for name, item in after.items():
        field, old = fields[name], before.get(name)
        path = request_path(name, field, camel_case)
        if path is None or old == item or (field.computed and item is None) or not (old or item):
            continue
        if field.fields and field.is_singular and path not in _MASKED_WHOLE:
            yield from _mask(field.fields, old or {}, item or dict.fromkeys(field.fields), f"{prefix}{path}.")
        else:
            yield prefix + path.removesuffix(".type")


def _plan_interfaces(template: Data) -> None:
    """Plan what the API makes of them: NAT needs IPv4, and a family that is off has no DNS records."""
    interfaces = template["network_interface"] if isinstance(template, dict) else None
    for interface in interfaces if isinstance(interfaces, list) else ():
        if interface["nat"] is True:
            interface["ipv4"] = True
        for family in ("ipv4", "ipv6"):
            if interface[family] is False:
                interface[f"{family}_dns_records"] = []


def _plan_update(change: Change) -> None:
    prior, planned = change.prior, change.planned
    scaling = planned["scale_policy"]
    autoscaled = scaling["auto_scale"] if isinstance(scaling, dict) else UNKNOWN
    if autoscaled is UNKNOWN or (autoscaled is None) != ((prior["scale_policy"] or {}).get("auto_scale") is None):
        change.replace("scale_policy", *((0, "auto_scale") if isinstance(scaling, dict) else ()))
    if change.changes("allocation_policy"):
        _plan_locations(change)
    if change.changes("version"):
        planned["version_info"] = UNKNOWN
    if change.changes("instance_template", "version") and not change.replaced_paths:
        change.consequences.append("Its nodes may be restarted or rebuilt, at the pace that deploy_policy sets.")
    if prior["status"] == "deleting":
        change.replace_because = "it is being deleted"
    elif prior["status"] in _UNFINISHED:
        # An earlier run stopped waiting. An update takes the wait up again, so that dependents wait too.
        planned["status"] = UNKNOWN


def _plan_locations(change: Change) -> None:
    """A subnet that the cloud chose belongs to its old zone, so only those that are written are sent."""
    written = change.config["allocation_policy"]
    if not isinstance(written, dict) or written["location"] is UNKNOWN:
        change.replace("allocation_policy")
        return
    subnets = [each["subnet_id"] for each in change.prior["allocation_policy"]["location"]]
    for at, location in enumerate(written["location"]):
        if not location["subnet_id"]:
            change.planned["allocation_policy"]["location"][at] = {
                **change.planned["allocation_policy"]["location"][at],
                "subnet_id": UNKNOWN,
            }
        elif subnets[at : at + 1] != [location["subnet_id"]]:
            change.replace("allocation_policy", 0, "location")


def _check_name_is_free(change: Change) -> None:
    cluster = change.planned["cluster_id"]
    if known(cluster) and (change.planned["name"], cluster) == (change.replaces["name"], change.replaces["cluster_id"]):
        detail = "With create_before_destroy, the old group still has this name. Rename it, or leave the name out."
        raise error("The replacement's name is taken", detail, path=("name",))
