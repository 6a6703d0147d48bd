"""A driver called through the provider contract, with plain data in and out."""

import time
from uuid import uuid4

from language.values.json_codec import to_plain
from language.values.model import NULL
from providers.contract import Call, Remote
from providers.driver.plain import to_value
from providers.driver.provider import DriverProvider


class Notes(Call):
    """Keeps what a provider says during its calls."""

    def __init__(self):
        self.request_id, self.started_at = str(uuid4()), time.time()
        self.warnings, self.statuses, self.checkpoints = [], [], []

    def warn(self, diagnostic):
        self.warnings.append(diagnostic)

    def status(self, text):
        self.statuses.append(text)

    def checkpoint(self, remote):
        self.checkpoints.append(remote)


class Direct:
    def __init__(self, driver, transport, type_name, **settings):
        self.provider = DriverProvider(driver, transport)
        self.provider.configure(to_value(settings, self.provider.schema().provider.type), Call())
        self.type = type_name
        self.resource = self.provider.resources[type_name]
        self.call = Notes()

    def value(self, data):
        return NULL if data is None else to_value(data, self.resource.schema.block.type)

    def data(self, remote):
        return self.resource.data(remote.value) or None

    def validate(self, config):
        self.provider.validate("managed", self.type, self.value(config), self.call)

    def plan(self, prior, config):
        written = self.value(config)
        return self.provider.plan(self.type, Remote(self.value(prior)), written, written, self.call)

    def apply(self, prior, config):
        planned = self.plan(prior, config).remote
        applied = self.provider.apply(self.type, Remote(self.value(prior)), planned, self.value(config), self.call)
        return self.data(applied.remote)

    def read(self, state):
        return self.data(self.provider.read(self.type, Remote(self.value(state)), self.call))

    def imported(self, identifier):
        return self.read(self.data(self.provider.import_object(self.type, identifier, NULL, self.call)))

    def read_data(self, type_name, config):
        type_ = self.provider.schema().types["data"][type_name].block.type
        return to_plain(self.provider.read_data(type_name, to_value(config, type_), self.call))
