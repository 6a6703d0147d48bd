import json
from copy import deepcopy


def edit(arguments, step):
    for path, value in step.items():
        *parents, last = path.split(".")
        holder = arguments
        for name in parents:
            holder = holder.setdefault(name, {})
        holder[last] = deepcopy(value) if isinstance(value, dict) else value
        if value is None:
            del holder[last]


class Subject:
    """The object under test, with its arguments as JSON."""

    def __init__(self, rehearsal, case):
        self.rehearsal = rehearsal.write(case.around)
        self.case = case
        self.address = f"{case.type}.it"
        self.arguments = deepcopy(case.first)
        self.edit({})

    def edit(self, step):
        edit(self.arguments, step)
        if variables := self.arguments.pop("var", None):
            (self.rehearsal.path / "terraform.tfvars.json").write_text(json.dumps(variables))
        body = {"resource": {self.case.type: {"it": self.arguments}}}
        (self.rehearsal.path / "it.tf.json").write_text(json.dumps(body))

    def converge(self, action, why):
        """One apply does `action`, and leaves the state, the cloud and the configuration in agreement."""
        assert self.rehearsal.apply().get(self.address) == action, why
        assert not self.rehearsal.changes(), why
        self.assert_nothing_is_untracked()

    def assert_nothing_is_untracked(self):
        stored = self.rehearsal.stored()
        tracked = [
            (address.split(".")[0], json.loads(bytes(each.attributes))["id"]) for address, each in stored.items()
        ]
        assert sorted((each["type"], each["id"]) for each in self.rehearsal.cloud.objects()) == sorted(tracked)

    def import_by_each_id(self):
        attributes = self.rehearsal.attributes(self.address)
        for form in ("{id}", *self.case.import_ids):
            self.rehearsal.forget(self.address)
            self.rehearsal.adopt(self.address, form.format(**attributes))
            assert not self.rehearsal.changes(), form

    def import_by_id_alone(self):
        identifier = self.rehearsal.attributes(self.address)["id"]
        self.rehearsal.forget(self.address)
        (self.rehearsal.path / "it.tf.json").unlink()
        assert [address.resource.type for address in self.rehearsal.adopt_alone(identifier)] == [self.case.type]
        assert not self.rehearsal.changes()
