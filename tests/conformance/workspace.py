"""A scratch folder in which commands run and their effects are observed."""

import json
import os
import re
import shlex
from pathlib import Path

from tests.conformance.comparison import ABSENT, parse_json

RANDOM_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{15,}")
FLAG_FIELDS = ("after_unknown", "before_sensitive", "after_sensitive")
CHANGE_FIELDS = ("actions", "before", "after", *FLAG_FIELDS, "replace_paths", "importing")
INSTANCE_FIELDS = ("attributes", "status", "schema_version", "create_before_destroy")


class Workspace:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.environment = {**os.environ, "TF_INPUT": "0"}
        self.aliases = {}
        self.transcript = ""

    def call(self, tool, *arguments, stdin=""):
        status, out, err = tool(arguments, self.folder, self.environment, stdin)
        self.transcript = re.sub(r"\x1b\[[0-9;]*m", "", out + err)
        seen = {"exit": "traceback" if "Traceback (most recent call" in self.transcript else status}
        errors = self.transcript.partition("Error: ")[2]
        if status == 1 and (places := re.findall(r"on (\S+\.\S+) line (\d+)", errors)):
            seen["error at"] = sorted({f"{file}:{line}" for file, line in places})
        return seen, out

    def step(self, tool, line):
        verb, *arguments = shlex.split(line)
        self.transcript = ""
        if verb == "env":
            self.environment.update(argument.split("=", 1) for argument in arguments)
            return {}
        if verb == "cat":
            file = self.folder / arguments[0]
            return {"text": file.read_text("utf-8") if file.exists() else ABSENT}
        if verb in ("stdout", "json"):
            seen, stdout = self.call(tool, *arguments)
            return seen | {"stdout": parse_json(stdout) if verb == "json" and stdout else stdout}
        if verb == "plan":
            seen, _ = self.call(tool, "plan", "-out=saved.plan", *arguments)
            return seen | self._plan(tool) if seen["exit"] in (0, 2) else seen
        if verb in ("apply", "destroy"):
            arguments.insert(0, "-auto-approve")
        return self.call(tool, verb, *arguments)[0] | self._state()

    def with_aliases(self, seen):
        text = json.dumps(seen)
        for identifier, alias in self.aliases.items():
            text = text.replace(identifier, alias)
        return json.loads(text)

    def _plan(self, tool):
        plan = parse_json(self.call(tool, "show", "-json", "saved.plan")[1])
        seen = {}
        for section in ("resource_changes", "resource_drift"):
            for entry in plan.get(section, []):
                name = f"{section} {entry['address']}" + (" (deposed)" if "deposed" in entry else "")
                extra = {key: entry.get(key) for key in ("previous_address", "action_reason")}
                seen |= _change(name, entry["change"], extra)
        for name, change in plan.get("output_changes", {}).items():
            seen |= _change(f"output_changes {name}", change, {})
        for check in plan.get("checks", []):
            seen[f"check {check['address']['to_display']}"] = check["status"]
        return seen

    def _state(self):
        selected = self.folder / ".terraform/environment"
        workspace = selected.read_text().strip() if selected.exists() else "default"
        folder = self.folder / ("" if workspace == "default" else f"terraform.tfstate.d/{workspace}")
        file = folder / "terraform.tfstate"
        state = parse_json(file.read_text("utf-8") or "{}") if file.exists() else {}
        seen = {f"output {name}": output for name, output in state.get("outputs", {}).items()}
        for resource in state.get("resources", []):
            for instance in resource["instances"]:
                seen |= self._instance(resource, instance)
        return seen

    def _instance(self, resource, instance):
        parts = resource.get("module"), resource["mode"] == "data" and "data", resource["type"], resource["name"]
        name = ".".join(filter(None, parts))
        name += f"[{json.dumps(instance['index_key'])}]" if "index_key" in instance else ""
        name += " (deposed)" if "deposed" in instance else ""
        self._alias(name, instance["attributes"].get("id"))
        fields = {key: instance.get(key) for key in INSTANCE_FIELDS}
        fields["dependencies"] = sorted(instance.get("dependencies", []))
        paths = instance.get("sensitive_attributes", [])
        fields["sensitive_attributes"] = sorted(paths, key=lambda path: json.dumps(path, sort_keys=True))
        fields["provider"] = resource["provider"].replace("registry.opentofu.org", "registry.terraform.io")
        return {f"state {name} {key}": value for key, value in fields.items() if value}

    def _alias(self, name, identifier):
        """Name a random id after its owner, so that who holds whose id can be compared."""
        if isinstance(identifier, str) and RANDOM_ID.fullmatch(identifier) and identifier not in self.aliases:
            owner = re.sub(r"[^\w.\[\]-]", "", name)
            generation = 1 + sum(alias.startswith(f"<{owner}#") for alias in self.aliases.values())
            self.aliases[identifier] = f"<{owner}#{generation}>"


def first_error(transcript):
    return transcript.partition("Error: ")[2].partition("\n")[0]


def _change(name, change, extra):
    fields = {key: change.get(key) for key in CHANGE_FIELDS} | extra
    fields |= {key: _true_paths(fields[key]) or None for key in FLAG_FIELDS}
    fields["replace_paths"] = sorted(fields["replace_paths"] or [], key=str) or None
    return {f"{name} {key}": value for key, value in fields.items() if value is not None}


def _true_paths(tree, path=""):
    """The paths at which a tree of flags, such as after_unknown, says true."""
    if isinstance(tree, dict):
        return sorted(found for key, value in tree.items() for found in _true_paths(value, f"{path}.{key}"))
    if isinstance(tree, list):
        return sorted(found for index, value in enumerate(tree) for found in _true_paths(value, f"{path}[{index}]"))
    return [path or "."] if tree is True else []
