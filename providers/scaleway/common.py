"""What all of Scaleway's resource types have in common: locality, project, names, times and recovery."""

from __future__ import annotations

import re
from abc import ABC
from collections.abc import Iterable
from typing import ClassVar

from language.diagnostics import error
from language.values.model import UNKNOWN
from language.values.types import STRING
from providers.driver.checks import UUID, is_uuid
from providers.driver.fields import STRINGS, Data, Field, computed, optional
from providers.driver.mapping import from_api
from providers.driver.model import Candidate, ResourceType
from providers.driver.operation import Change, Operation
from providers.scaleway import ids
from providers.scaleway.session import Session


def _whole_seconds(moment: str) -> str:
    return re.sub(r"\.\d+", "", moment).replace("+00:00", "Z")


def _chosen_once(description: str, **options: object) -> Field:
    return optional(STRING, description, computed=True, replaces=True, essential=True, **options)


REGION = _chosen_once("Without it, the provider's.", check=ids.is_region, api=None)
ZONE = _chosen_once("Without it, the provider's.", check=ids.is_zone)
PROJECT = _chosen_once("Without it, the provider's.", check=is_uuid)
NAME = optional(STRING, "Without it, one is made up.", computed=True, essential=True)
TAGS = optional(STRINGS, "Tags, in order.")
ORGANIZATION = computed(STRING, "The organization that owns it.")
CREATED_AT = computed(STRING, "When it was created.", from_api=_whole_seconds)
UPDATED_AT = computed(STRING, "When it last changed.", from_api=_whole_seconds, volatile=True)
SRN = computed(STRING, "Its Scaleway Resource Name.", api=None)
RECORD = {"created_at": CREATED_AT, "updated_at": UPDATED_AT, "srn": SRN}

REGIONAL_ID = f"{ids.REGION}/{UUID}"


def same_network(first: str, second: str) -> bool:
    from ipaddress import ip_network

    return bool(first and second) and ip_network(first, strict=False) == ip_network(second, strict=False)


class ScalewayResource(ResourceType[Session], ABC):
    # The attribute that says where it is.
    place: ClassVar[str] = "region"
    # What a made-up name starts with.
    name_prefix: ClassVar[str] = ""
    identity = ("id", "region")
    import_ids = ("REGION/UUID",)
    id_pattern = REGIONAL_ID

    def plan(self, change: Change) -> None:
        if change.creating and change.online:
            for name in ("region", "zone", "project_id"):
                if name in self.fields and not change.config[name]:
                    change.planned[name] = getattr(self.session.settings, name) or UNKNOWN

    def locate(self, identifier: str) -> Data:
        if not re.fullmatch(f"{ids.ZONE if self.place == 'zone' else ids.REGION}/{UUID}", identifier):
            raise error("Invalid import id", f"The id of a {self.name} has the form {self.import_ids[0]}.")
        return {"id": identifier.lower(), self.place: ids.locality(identifier)}

    def identify(self, state: Data) -> Data:
        return {"id": ids.bare(state["id"]), self.place: ids.locality(state["id"])}

    def id_of(self, identity: Data) -> str:
        return f"{identity[self.place] or getattr(self.session.settings, self.place)}/{identity['id']}"

    def arguments(self, state: Data) -> Data:
        return {"project_id": None} if state.get("project_id") == self.session.settings.project_id else {}

    def attributes(self, reply: Data, place: str) -> Data:
        """What a reply about the object tells, with no further request."""
        return from_api(self.fields, reply) | {"id": ids.within(place, reply["id"]), self.place: place}

    def name_for(self, op: Operation) -> str:
        """A made-up name comes from the request's id, so that it can be made up again after a crash."""
        return op.state["name"] or f"{self.name_prefix}-{op.request_id[:8]}-{op.request_id[-4:]}"

    def namesakes(self, op: Operation, path: str, key: str) -> Iterable[Candidate]:
        from datetime import datetime

        for reply in self.session.named(path, key, self.name_for(op), project_id=op.state.get("project_id")):
            created_at = datetime.fromisoformat(reply["created_at"]).timestamp() if op.state["name"] else None
            yield Candidate(self.attributes(reply, op.state[self.place]), created_at)
