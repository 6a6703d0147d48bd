"""scaleway_instance_placement_group, which lives under two versions of the Instance API."""

from __future__ import annotations

from collections.abc import Iterable

from language.values.types import BOOL, STRING
from providers.driver.checks import UUID, one_of
from providers.driver.fields import Data, computed, optional
from providers.driver.mapping import cleared, to_api
from providers.driver.model import Candidate
from providers.driver.operation import Operation
from providers.scaleway import common, ids
from providers.scaleway.session import path_of

_V1 = "/instance/v1/zones"
_V2 = "/instance/v2alpha1/zones"
_TIMEOUTS = {"default": "1m"}

FIELDS = {
    "name": common.NAME,
    "policy_type": optional(
        STRING,
        "`max_availability` spreads servers over hosts, and `low_latency` gathers them.",
        default="max_availability",
        check=one_of("max_availability", "low_latency"),
    ),
    "policy_mode": optional(
        STRING,
        "`enforced` refuses a server that would break the policy, and `optional` starts it.",
        default="optional",
        check=one_of("optional", "enforced"),
        deprecated="Scaleway's newer API has no such mode.",
        api=None,
    ),
    "tags": common.TAGS,
    "zone": common.ZONE,
    "project_id": common.PROJECT,
    "policy_respected": computed(
        BOOL, "Whether its servers keep to the policy.", deprecated="Scaleway's newer API doesn't tell.", api=None
    ),
}


class PlacementGroup(common.ScalewayResource):
    """A rule for how a pool's servers are placed on hosts."""

    name = "scaleway_instance_placement_group"
    name_prefix = "tf-pg"
    fields = FIELDS
    timeouts = _TIMEOUTS
    place = "zone"
    identity = ("id", "zone")
    import_ids = ("ZONE/UUID",)
    id_pattern = f"{ids.ZONE}/{UUID}"

    def create(self, op: Operation) -> Data:
        zone = op.state["zone"]
        body = to_api(self.fields, op.state | {"name": self.name_for(op), "zone": None})
        return self.attributes(self.session.api.post(f"{_V2}/{zone}/placement-groups", body), zone)

    def finish(self, op: Operation) -> None:
        self._set_mode(op)

    def candidates(self, op: Operation) -> Iterable[Candidate]:
        return self.namesakes(op, f"{_V2}/{op.state['zone']}/placement-groups", "placement_groups")

    def read(self, op: Operation) -> Data | None:
        if not (group := self.session.api.find(path_of(_V2, "placement-groups", op.id))):
            return None
        older = self.session.api.get(path_of(_V1, "placement_groups", op.id))["placement_group"]
        policy = {name: older[name] for name in ("policy_mode", "policy_respected")}
        return self.attributes(group, ids.locality(op.id)) | policy

    def update(self, op: Operation) -> None:
        if "policy_mode" in op.changed:
            self._set_mode(op)
        if body := to_api(self.fields, cleared(self.fields, {name: op.state[name] for name in op.changed})):
            self.session.api.patch(path_of(_V2, "placement-groups", op.id), body)

    def delete(self, op: Operation) -> None:
        self.session.api.delete(path_of(_V2, "placement-groups", op.id))

    def _set_mode(self, op: Operation) -> None:
        self.session.api.patch(path_of(_V1, "placement_groups", op.id), {"policy_mode": op.state["policy_mode"]})
