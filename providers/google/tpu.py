"""What TPU VMs and queued resources share, and the lists of what a zone offers."""

from __future__ import annotations

from typing import ClassVar

from language.values.types import STRING
from providers.driver.checks import is_uuid
from providers.driver.fields import STRINGS, Data, Fields, computed, optional, required
from providers.driver.model import DataSource
from providers.driver.operation import Operation
from providers.google.node_fields import TPU_ID
from providers.google.resource import COMMON, GoogleResource, located_by
from providers.google.session import TPU, Session, path_of

SHORT_IDS = ("{project}/{zone}/{name}", "{zone}/{name}", "{name}")
TPU_COMMON: Fields = {
    **COMMON,
    "name": required(STRING, "Its short name.", replaces=True, api=None, check=TPU_ID),
    "zone": located_by("zone"),
    "request_id": optional(
        STRING,
        "The UUID that makes its create safe to repeat. Without it, a new one.",
        local=True,
        check=is_uuid,
    ),
    "create_time": computed(STRING, "When it was made."),
}


class TpuResource(GoogleResource):
    service = TPU
    identity = ("project", "zone", "name")

    def request(self, op: Operation, body: Data) -> Data:
        found = self.submit(op, body, op.state["request_id"] or op.request_id)
        if op.state["request_id"] and op.notes["operation"].get("done") and self.fetch(found["id"]) is None:
            # The configured id has replayed the create of an object that has since been deleted.
            return self.submit(op, body, op.request_id)
        return found


class _Offers(DataSource[Session]):
    # The API's collection, the key of each item to take, and the attribute that lists them.
    listing: ClassVar[tuple[str, str, str]]

    def read(self, op: Operation) -> Data:
        collection, key, attribute = self.listing
        project, zone = (op.state[name] or self.session.default(name) for name in ("project", "zone"))
        name = f"projects/{project}/locations/{zone}/{collection}"
        items = self.session.api(TPU, name).token_pages(path_of(name), collection)
        found = sorted(item[key] for item in items)
        return {"id": f"projects/{project}/zones/{zone}", "project": project, "zone": zone, attribute: found}


_PLACE: Fields = {"project": located_by("project"), "zone": located_by("zone")}


class RuntimeVersions(_Offers):
    """The runtime versions that a zone offers."""

    name = "google_tpu_v2_runtime_versions"
    fields: ClassVar[Fields] = {**_PLACE, "versions": computed(STRINGS, "Their names, sorted.")}
    listing = ("runtimeVersions", "version", "versions")


class AcceleratorTypes(_Offers):
    """The accelerator types that a zone offers."""

    name = "google_tpu_v2_accelerator_types"
    fields: ClassVar[Fields] = {**_PLACE, "types": computed(STRINGS, "Their names, sorted.")}
    listing = ("acceleratorTypes", "type", "types")
