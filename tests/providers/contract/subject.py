import json
from copy import deepcopy

from engine.adoption.by_id import prepare, written


class Subject:
    """The object under test, with its arguments as JSON."""

    def __init__(self, rehearsal, case):
        self.rehearsal = rehearsal.write(case.around)
        self.case = case
        self.address = f"{case.type}.it"
        self.arguments = deepcopy(case.first)
        self.edit({})

    def edit(self, step):
        for path, value in deepcopy(step).items():
            *parents, last = path.split(".")
            if parents == ["var"]:
                (self.rehearsal.path / "terraform.tfvars.json").write_text(json.dumps({last: value}))
                continue
            holder = self.arguments
            for name in parents:
                holder = holder.setdefault(name, {})
            holder[last] = value
            if value is None:
                del holder[last]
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
        with self.rehearsal.project() as project:
            adoption = prepare(project, identifier)
        with written(project.folder, adoption), self.rehearsal.project() as project:
            project.import_objects(adoption.identifiers)
        assert [address.resource.type for address in adoption.identifiers] == [self.case.type]
        assert not self.rehearsal.changes()
