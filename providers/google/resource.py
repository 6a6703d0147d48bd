"""What Google's resource types share: names, deletion policies, operations, import and recovery."""

from __future__ import annotations

import re
from abc import abstractmethod
from collections.abc import Iterable
from typing import ClassVar

from language.diagnostics import EngineError, error
from language.values.model import UNKNOWN
from language.values.types import STRING
from providers.driver.api import Api
from providers.driver.checks import matching
from providers.driver.errors import NothingMade
from providers.driver.fields import Data, Field, Fields, computed, optional, read_only
from providers.driver.model import Candidate, DataSource, ResourceType
from providers.driver.operation import Change, Operation
from providers.driver.plain import known
from providers.driver.protobuf import ALREADY_EXISTS, OperationFailed, creation_time
from providers.google.session import Session, follow, path_of
from providers.google.settings import DELETION_POLICY

ONE_SEGMENT = matching("[^/]+", "a short name, with no slash")


def located_by(what: str) -> Field:
    description = f"Without it, the provider's {what}."
    return optional(STRING, description, computed=True, replaces=True, essential=True, api=None, check=ONE_SEGMENT)


COMMON: Fields = {
    "id": computed(STRING, "The full resource name.", api=None),
    "project": located_by("project"),
    "deletion_policy": optional(
        STRING,
        "DELETE, PREVENT to refuse, or ABANDON to only forget it. Without it, the provider's, or else DELETE.",
        computed=True,
        local=True,
        check=DELETION_POLICY,
    ),
}


def last_segment(name: str) -> str:
    return name.rpartition("/")[2]


def same_reference(stored: str, written: str) -> bool:
    """Whether a short name, a resource name or a URL names the same thing as another."""
    if "/" not in stored or "/" not in written:
        return last_segment(stored) == last_segment(written)
    return stored[max(stored.find("projects/"), 0) :] == written[max(written.find("projects/"), 0) :]


def pattern_of(template: str) -> str:
    return re.sub(r"\{\w+\}", "([^/]+)", template)


class GoogleResource(ResourceType[Session]):
    """The first of its `import_ids` is the form of its id, and its `identity` has that form's parts in order."""

    identity_version = 1
    service: ClassVar[str]
    # The query parameter that names a new one.
    id_parameter: ClassVar[str]
    # Its states while a create or update is under way, and its state while it is being deleted.
    unfinished: ClassVar[tuple[str, ...]]
    deleting: ClassVar[str] = "DELETING"

    @abstractmethod
    def attributes(self, message: Data, stored: Data) -> Data:
        """The attributes of a reply. `stored` tells how to spell those that the API doesn't echo exactly."""

    @abstractmethod
    def remove(self, op: Operation) -> None:
        """Delete the object, once its policy has allowed that."""

    def state_of(self, state: Data) -> str:
        return str(state["state"])

    def full_name(self, state: Data) -> str:
        parts = {
            name: last_segment(state[name]) if state.get(name) else self.session.default(name) for name in self.identity
        }
        return self.import_ids[0].format(**parts)

    def api(self, name: str) -> Api:
        return self.session.api(self.service, name)

    def fetch(self, name: str) -> Data | None:
        return self.api(name).find(path_of(name))

    def plan(self, change: Change) -> None:
        if change.doomed:
            self._plan_removal(change)
        if change.deleting:
            return
        for name in ("project", "zone"):
            if change.creating and change.online and change.config.get(name, UNKNOWN) in (None, ""):
                change.planned[name] = self.session.default(name)
        if not change.config["deletion_policy"]:
            change.planned["deletion_policy"] = self._default_policy() if change.online else UNKNOWN
        if change.replaces:
            self._check_name_is_free(change)
        if change.prior and self.state_of(change.prior) == self.deleting:
            change.replace_because = "it is being deleted"
        elif change.prior and self.state_of(change.prior) in self.unfinished:
            # An earlier run stopped waiting. An update takes the wait up again, so that dependents wait too.
            change.planned["state"] = UNKNOWN

    def submit(self, op: Operation, body: Data, request_id: str | None = None) -> Data:
        """Ask for a new object. With a `request_id`, the request is safe to repeat."""
        name = self.full_name(op.state)
        query = {self.id_parameter: op.state["name"], "requestId": request_id}
        collection = path_of(name.rpartition("/")[0])
        op.notes["operation"] = self.api(name).post(collection, body, query, idempotent=bool(request_id))
        return self.locate(name) | {key: op.state[key] for key in self.identity if op.state[key]}

    def finish(self, op: Operation) -> None:
        if "operation" not in op.notes:
            self.await_rest(op)
            return
        op.status(self.unfinished[0] if self.unfinished else "CREATING")
        try:
            follow(op, self.api(op.id), op.notes["operation"])
        except OperationFailed as failure:
            if failure.code == ALREADY_EXISTS:
                raise NothingMade(*failure.diagnostics) from failure
            raise

    def await_rest(self, op: Operation) -> Data | None:
        """The object's message once nothing is being done to it, or None if it is gone."""
        busy = (*self.unfinished, self.deleting)

        def state(message: Data | None) -> str:
            return self.state_of(self.attributes(message, op.state)) if message else ""

        return op.wait(op.id, lambda: self.fetch(op.id), lambda message: state(message) not in busy, state)

    def read(self, op: Operation) -> Data | None:
        message = self.fetch(op.id)
        if message is None:
            return None
        # The real provider may store no zone.
        missing = {name: part for name, part in self.locate(op.id).items() if not op.state.get(name)}
        policy = op.state.get("deletion_policy") or self._default_policy()
        return self.attributes(message, op.state) | missing | {"deletion_policy": policy}

    def delete(self, op: Operation) -> None:
        if op.state["deletion_policy"] == "PREVENT":
            raise _prevented(op.state)
        if op.state["deletion_policy"] != "ABANDON":
            self.remove(op)

    def send_delete(self, op: Operation, query: Data) -> None:
        api = self.api(op.id)
        if operation := api.delete(path_of(op.id), query):
            op.status(self.deleting)
            follow(op, api, operation)

    def candidates(self, op: Operation) -> Iterable[Candidate]:
        name = self.full_name(op.state)
        if (message := self.fetch(name)) is None:
            return []
        return [Candidate(self.attributes(message, op.state) | {"id": name}, creation_time(message["createTime"]))]

    def locate(self, identifier: str) -> Data:
        for template in self.import_ids:
            if found := re.fullmatch(pattern_of(template), identifier):
                given = dict(zip(re.findall(r"\{(\w+)\}", template), found.groups(), strict=True))
                parts = {name: given.get(name) or self.session.default(name) for name in self.identity}
                return parts | {"id": self.full_name(parts)}
        forms = "".join(f"\n  {template}" for template in self.import_ids)
        raise error("Invalid import id", f'"{identifier}" is none of the forms that a {self.name} takes:\n{forms}')

    def id_of(self, identity: Data) -> str:
        return self.full_name(identity)

    def _default_policy(self) -> str:
        return str(self.session.settings["deletion_policy"] or "DELETE")

    def _plan_removal(self, change: Change) -> None:
        if change.doomed["deletion_policy"] == "PREVENT":
            raise _prevented(change.doomed)
        if change.doomed["deletion_policy"] == "ABANDON":
            change.consequences.append("Its deletion_policy is ABANDON, so it is only forgotten, and goes on running.")

    def _check_name_is_free(self, change: Change) -> None:
        abandoned = change.replaces["deletion_policy"] == "ABANDON"
        if not (abandoned or change.create_before_destroy) or not known(*(change.planned[n] for n in self.identity)):
            return
        if self.full_name(change.planned) == change.replaces["id"]:
            cause = 'deletion_policy = "ABANDON"' if abandoned else "create_before_destroy"
            detail = f"With {cause}, {change.replaces['id']} still exists when its replacement is made. Rename it."
            raise error("The replacement's name is taken", detail, path=("name",))


def _prevented(state: Data) -> EngineError:
    detail = f'{state["id"]} has deletion_policy = "PREVENT". To destroy or replace it, first apply "DELETE".'
    return error("Deletion prevented", detail)


def lookup_fields(resource: type[GoogleResource]) -> Fields:
    """A resource's fields as its data source has them: found by its identity, with nothing that is only local."""
    local = [name for name, field in resource.fields.items() if field.local]
    return read_only(resource.fields, local) | {name: resource.fields[name] for name in resource.identity}


class GoogleLookup(DataSource[Session]):
    resource: ClassVar[type[GoogleResource]]
    # Each map of which a resource holds only its own keys, and the attribute that has them all.
    whole_maps: ClassVar[dict[str, str]] = {}

    def read(self, op: Operation) -> Data:
        resource = self.resource(lambda: self.session)
        name = resource.full_name(op.state)
        if (message := resource.fetch(name)) is None:
            raise error("Not found", f"There is no {self.name} {name}.")
        found = resource.attributes(message, {})
        missing = {key: part for key, part in resource.locate(name).items() if not op.state.get(key)}
        return found | missing | {own: found[whole] for own, whole in self.whole_maps.items()}
