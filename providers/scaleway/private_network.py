"""scaleway_vpc_private_network."""

from __future__ import annotations

from collections.abc import Iterable

from language.values.types import BOOL, NUMBER, STRING
from providers.driver.checks import cidr
from providers.driver.fields import Data, block, computed, optional
from providers.driver.mapping import cleared, from_api, to_api
from providers.driver.model import Candidate
from providers.driver.operation import Operation
from providers.scaleway import common, ids
from providers.scaleway.session import VPC, path_of

# A cluster that is gone takes a moment to let go of its network.
_RELEASE_SECONDS = 30.0

_SUBNET = {
    "subnet": optional(
        STRING,
        "Its network. Without it, Scaleway chooses.",
        computed=True,
        replaces=True,
        essential=True,
        check=cidr,
        same=common.same_network,
    ),
    "id": computed(STRING, "The subnet's UUID."),
    "address": computed(STRING, "The network's first address."),
    "subnet_mask": computed(STRING, "The mask, as one decimal number for each byte."),
    "prefix_length": computed(NUMBER, "The mask's length in bits."),
    "created_at": common.CREATED_AT,
    "updated_at": computed(STRING, "When it last changed.", from_api=common.UPDATED_AT.from_api),
    "srn": computed(STRING, "Its Scaleway Resource Name, if the API tells it."),
}
FIELDS = {
    "name": common.NAME,
    "tags": common.TAGS,
    "vpc_id": optional(
        STRING,
        "Its VPC. Without it, Scaleway chooses.",
        computed=True,
        replaces=True,
        essential=True,
        check=ids.is_id,
        same=ids.same_id,
        to_api=ids.bare,
        refers="scaleway_vpc",
    ),
    "enable_default_route_propagation": optional(
        BOOL,
        "Whether it takes default routes from the VPC's other networks.",
        computed=True,
        essential=True,
        api="default_route_propagation_enabled",
    ),
    "region": common.REGION,
    "project_id": common.PROJECT,
    "zone": optional(
        STRING, "Unused.", computed=True, local=True, check=ids.is_zone, deprecated='Use "region" instead.'
    ),
    "is_regional": optional(
        BOOL,
        "Always true.",
        computed=True,
        api=None,
        same=lambda before, after: True,
        deprecated="Every private network is regional.",
    ),
    "ipv4_subnet": block(_SUBNET, "Its IPv4 subnet.", computed=True, essential=True, api=None),
    "ipv6_subnets": block(_SUBNET, "An IPv6 subnet.", "set", computed=True, essential=True, api=None),
    "organization_id": common.ORGANIZATION,
    **common.RECORD,
}


def _subnet(reply: Data) -> Data:
    from ipaddress import ip_network

    network = ip_network(reply["subnet"], strict=False)
    return from_api(_SUBNET, reply) | {
        "address": str(network.network_address),
        "subnet_mask": ".".join(map(str, network.netmask.packed)),
        "prefix_length": network.prefixlen,
    }


def _path(identifier: str) -> str:
    return path_of(VPC, "private-networks", identifier)


class PrivateNetwork(common.ScalewayResource):
    """A private network in a VPC. Every Kapsule cluster needs one."""

    name = "scaleway_vpc_private_network"
    name_prefix = "tf-pn"
    fields = FIELDS
    version = 1

    def migrate(self, version: int, stored: Data) -> Data:
        return stored | {"id": ids.within(ids.region_of(ids.locality(stored["id"])), stored["id"])}

    def create(self, op: Operation) -> Data:
        blocks = [op.state["ipv4_subnet"], *(op.state["ipv6_subnets"] or ())]
        body = to_api(self.fields, op.state | {"name": self.name_for(op)})
        body["subnets"] = [each["subnet"] for each in blocks if each and each["subnet"]] or None
        region = op.state["region"]
        return self.attributes(self.session.api.post(f"{VPC}/{region}/private-networks", body), region)

    def candidates(self, op: Operation) -> Iterable[Candidate]:
        return self.namesakes(op, f"{VPC}/{op.state['region']}/private-networks", "private_networks")

    def attributes(self, reply: Data, place: str) -> Data:
        subnets = [_subnet(each) for each in reply.get("subnets") or ()]
        return super().attributes(reply, place) | {
            "vpc_id": ids.within(place, reply["vpc_id"]),
            "ipv4_subnet": next((each for each in subnets if ":" not in each["subnet"]), None),
            "ipv6_subnets": [each for each in subnets if ":" in each["subnet"]],
            "is_regional": True,
        }

    def read(self, op: Operation) -> Data | None:
        if not (network := self.session.api.find(_path(op.id))):
            return None
        return self.attributes(network, ids.locality(op.id)) | {
            "zone": op.state["zone"] or self.session.settings.zone,
            "srn": self.session.srn("vpc", "private-networks", network),
        }

    def update(self, op: Operation) -> None:
        edited = {name: op.state[name] for name in op.changed}
        self.session.api.patch(_path(op.id), to_api(self.fields, cleared(self.fields, edited)))

    def delete(self, op: Operation) -> None:
        op.insist(lambda: self.session.api.delete(_path(op.id)), lambda fault: fault.status == 412, _RELEASE_SECONDS)
