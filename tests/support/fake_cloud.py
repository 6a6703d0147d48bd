"""A provider, in the same process, of a cloud that refuses to delete what is in use."""

import threading
from contextlib import contextmanager

from engine.catalog import Catalog
from engine.project import Project
from language.diagnostics import Diagnostic, error
from language.values import json_codec
from language.values.model import Null, Object, Unknown, same
from language.values.types import STRING, list_of
from providers.contract import Applied, ApplyError, Planned, Provider, Remote
from providers.schema import Attribute, Block, ProviderSchema, Schema

THING = Block(
    {
        "id": Attribute(STRING, computed=True),
        "uses": Attribute(list_of(STRING), optional=True),
        "links": Attribute(list_of(STRING), optional=True),
        "token": Attribute(STRING, optional=True),
        "note": Attribute(STRING, optional=True),
    }
)
ABSENT = Remote(Null(THING.type))
IMMUTABLE = [("uses",), ("token",)]


class Cloud:
    def __init__(self):
        self.objects = {}
        self.made = 0
        self.lock = threading.Lock()
        # Each call, as (method, the provider's endpoint, the object's note).
        self.calls = []
        self.refusals = []
        # Given "create", "update" or "delete" and the object, it says whether to fail "before" or "after" the effect.
        self.fault = lambda operation, value: None

    @contextmanager
    def project(self, path, provider=None, **options):
        with Project(path, **options) as project:
            project.catalog = FakeCatalog(project.catalog, lambda: (provider or FakeProvider)(self))
            yield project

    def notes(self, method):
        return [note for name, _, note in self.calls if name == method]

    def users_of(self, identifier):
        return [other for other, value in self.objects.items() if identifier in used_by(value)]


def used_by(value):
    return [each for name in ("uses", "links") for each in getattr(value.items[name], "items", ())]


class FakeCatalog(Catalog):
    def __init__(self, real, make):
        self.real, self.make = real, make

    def prepare(self, configuration, snapshot=None):
        pass

    def create(self, source):
        return self.make() if source.type == "fake" else self.real.create(source)

    def selections(self):
        return {}

    def close(self):
        self.real.close()


class FakeProvider(Provider):
    def __init__(self, cloud):
        self.cloud = cloud
        self.endpoint = None

    def schema(self):
        types = {"fake_thing": Schema(THING)}
        provider = Block({"endpoint": Attribute(STRING, optional=True)})
        return ProviderSchema(provider, {"managed": types, "data": types, "ephemeral": {}})

    def configure(self, config, call):
        self.endpoint = config.items["endpoint"]

    def log(self, method, value):
        self.cloud.calls.append((method, self.endpoint, value.items["note"]))

    def validate(self, mode, type_name, config, call):
        pass

    def upgrade(self, type_name, version, attributes, call):
        return json_codec.decode(attributes, THING.type)

    def read(self, type_name, prior, call):
        self.log("read", prior.value)
        found = self.cloud.objects.get(prior.value.items["id"])
        return Remote(found) if found else ABSENT

    def read_data(self, type_name, config, call):
        self.log("read_data", config)
        return Object(config.items | {"id": f"{len(self.cloud.objects)} objects"})

    def import_object(self, type_name, identifier, identity, call):
        return Remote(self.cloud.objects[identifier]) if identifier in self.cloud.objects else ABSENT

    def plan(self, type_name, prior, proposed, config, call):
        if isinstance(proposed, Null):
            return Planned(ABSENT)
        if isinstance(prior.value, Null):
            return Planned(Remote(Object(proposed.items | {"id": Unknown(STRING)})))
        return Planned(Remote(proposed), IMMUTABLE)

    def apply(self, type_name, prior, planned, config, call):
        cloud = self.cloud
        operation = "create" if same(prior.value, ABSENT.value) else "update"
        if isinstance(planned.value, Null):
            operation = "delete"
        value = prior.value if operation == "delete" else planned.value
        with cloud.lock:
            fault = cloud.fault(operation, value)
            if fault == "before":
                raise error("Injected failure")
            obstacles = [each for each in used_by(value) if each not in cloud.objects]
            if operation == "delete":
                obstacles = cloud.users_of(value.items["id"])
            if obstacles:
                cloud.refusals.append((operation, value.items["id"], obstacles))
                raise error("Refused", f"Can't {operation}, because of {obstacles}.")
            self.log(operation, value)
            if operation == "create":
                cloud.made += 1
                value = Object(value.items | {"id": f"thing-{cloud.made:05}"})
            cloud.objects[value.items["id"]] = value
            if operation == "delete":
                del cloud.objects[value.items["id"]]
        result = ABSENT if operation == "delete" else Remote(value)
        if operation == "create" and fault:
            call.checkpoint(result)
        if fault == "after":
            raise ApplyError(result, Diagnostic("Injected failure"))
        if fault:
            raise error("Injected failure")
        return Applied(result)
