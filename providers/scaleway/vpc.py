"""scaleway_vpc."""

from __future__ import annotations

from collections.abc import Iterable

from language.diagnostics import error
from language.values.types import BOOL
from providers.driver.fields import Data, computed, optional
from providers.driver.mapping import cleared, to_api
from providers.driver.model import Candidate
from providers.driver.operation import Change, Operation
from providers.scaleway.common import NAME, ORGANIZATION, PROJECT, RECORD, REGION, TAGS, ScalewayResource
from providers.scaleway.ids import locality
from providers.scaleway.session import VPC, path_of

FIELDS = {
    "name": NAME,
    "tags": TAGS,
    "enable_routing": optional(
        BOOL,
        "Routes between its private networks. Scaleway turns it on for every new VPC, and never off.",
        computed=True,
        api=None,
        send="enable_routing",
    ),
    "enable_custom_routes_propagation": optional(
        BOOL,
        "Advertises custom routes to all its private networks. Once on, it stays on.",
        computed=True,
        api="custom_routes_propagation_enabled",
        send=None,
        same=lambda before, _: before,
    ),
    "enable_transitivity": optional(
        BOOL,
        "Lets traffic from one peered VPC pass through to another.",
        computed=True,
        replaces=True,
        essential=True,
        api="transitivity_enabled",
        send="enable_transitivity",
    ),
    "region": REGION,
    "project_id": PROJECT,
    "organization_id": ORGANIZATION,
    "is_default": computed(BOOL, "Whether it is its project's default VPC."),
    **RECORD,
}
# Each switch's flag in a reply, and the call that turns it on.
_SWITCHES = {
    "enable_routing": ("routing_enabled", "enable-routing"),
    "enable_custom_routes_propagation": ("custom_routes_propagation_enabled", "enable-custom-routes-propagation"),
}


class Vpc(ScalewayResource):
    """A Virtual Private Cloud, which holds private networks."""

    name = "scaleway_vpc"
    name_prefix = "tf-vpc"
    fields = FIELDS

    def plan(self, change: Change) -> None:
        super().plan(change)
        if change.deleting or change.config["enable_routing"] is not False:
            return
        if change.creating:
            detail = "Scaleway turns routing on for every new VPC, whatever it is asked."
            change.warn("Routing will be on", detail, ("enable_routing",))
        elif change.prior["enable_routing"] and not change.replaced_paths:
            raise error("Routing can't be turned off", "Once a VPC has it, it stays on.", path=("enable_routing",))

    def create(self, op: Operation) -> Data:
        body = to_api(self.fields, op.state | {"name": self.name_for(op)})
        return self.attributes(self.session.api.post(f"{VPC}/{op.state['region']}/vpcs", body), op.state["region"])

    def finish(self, op: Operation) -> None:
        self._switch_on(op, [name for name in _SWITCHES if op.state[name]])

    def candidates(self, op: Operation) -> Iterable[Candidate]:
        return self.namesakes(op, f"{VPC}/{op.state['region']}/vpcs", "vpcs")

    def read(self, op: Operation) -> Data | None:
        if not (vpc := self.session.api.find(path_of(VPC, "vpcs", op.id))):
            return None
        # The API says true even when it was sent false. Storing that would make every later plan fail.
        routing = vpc["routing_enabled"] and op.state["enable_routing"] is not False
        srn = self.session.srn("vpc", "vpcs", vpc)
        return self.attributes(vpc, locality(op.id)) | {"enable_routing": routing, "srn": srn}

    def complete_import(self, state: Data, config: Data) -> Data:
        return {"enable_routing": False} if config.get("enable_routing") is False else {}

    def update(self, op: Operation) -> None:
        if edited := {name: op.state[name] for name in op.changed if name not in _SWITCHES}:
            self.session.api.patch(path_of(VPC, "vpcs", op.id), cleared(self.fields, edited))
        self._switch_on(op, [name for name in _SWITCHES if name in op.changed and op.state[name]])

    def delete(self, op: Operation) -> None:
        self.session.api.delete(path_of(VPC, "vpcs", op.id))

    def _switch_on(self, op: Operation, names: Iterable[str]) -> None:
        path = path_of(VPC, "vpcs", op.id)
        for flag, action in map(_SWITCHES.__getitem__, names):
            if not self.session.api.get(path).get(flag):
                self.session.api.post(f"{path}/{action}", {}, idempotent=True)
