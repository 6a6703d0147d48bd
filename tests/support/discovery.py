"""Checks exchanges with Google's APIs against Google's own descriptions of them."""

import json
import re
from functools import cache
from urllib.parse import parse_qsl

from tests.support.tools import SHARED

FOLDER = SHARED / "apis/google-discovery"
_FORMATS = {
    "int64": r"-?\d+",
    "google-duration": r"\d+(\.\d{1,9})?s",
    "google-datetime": r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[+-]\d\d:\d\d)",
}
_TYPES = {"string": str, "boolean": bool, "integer": int, "number": int | float, "array": list, "object": dict}


@cache
def _document(version):
    return json.loads((FOLDER / {"v1": "gkeonprem.v1.json", "v2alpha1": "tpu.v2alpha1.json"}[version]).read_text())


@cache
def _methods(version):
    def walk(resource):
        yield from resource.get("methods", {}).values()
        for inner in resource.get("resources", {}).values():
            yield from walk(inner)

    return [
        (re.compile(re.sub(r"\{\w+\}", "[^/:]+", "/" + each["flatPath"])), each) for each in walk(_document(version))
    ]


def faults(method, target, request, status, reply):
    """What is wrong with one exchange. The bodies are parsed JSON, or None."""
    path, _, query = target.partition("?")
    version = path.split("/")[1]
    document = _document(version)
    found = [each for pattern, each in _methods(version) if each["httpMethod"] == method and pattern.fullmatch(path)]
    if not found:
        yield f"no method {method} {path}"
        return
    parameters = document["parameters"] | found[0]["parameters"]
    for name, text in parse_qsl(query, keep_blank_values=True):
        if parameters.get(name, {}).get("location") != "query":
            yield f"no parameter {name}"
        elif parameters[name]["type"] == "boolean" and text not in ("true", "false"):
            yield f"{name} is not a boolean"
    if (request is None) != ("request" not in found[0]):
        yield "a body is missing or unwanted"
    elif request is not None:
        yield from _faults(document, found[0]["request"], request, "request", sending=True)
    if status == 200:
        yield from _faults(document, found[0]["response"], reply, "reply")
    elif reply is not None:
        without_name = {key: value for key, value in reply["error"].items() if key != "status"}
        yield from _faults(document, {"$ref": "Status"}, without_name, "error")


def _faults(document, schema, value, path, sending=False):
    if sending and schema.get("readOnly"):
        yield f"{path} is output only"
    schema = document["schemas"][schema["$ref"]] if "$ref" in schema else schema
    if schema["type"] == "any":
        return
    if not isinstance(value, _TYPES[schema["type"]]) or isinstance(value, bool) != (schema["type"] == "boolean"):
        yield f"{path} is not of type {schema['type']}"
    elif isinstance(value, list):
        for item in value:
            yield from _faults(document, schema["items"], item, f"{path}[]", sending)
    elif isinstance(value, dict):
        if "@type" in value and "additionalProperties" in schema:
            # A packed message, which is checked if this document describes it.
            schema = document["schemas"].get(value["@type"].rpartition(".")[2], schema)
            value = {key: item for key, item in value.items() if key != "@type"}
        for key, item in value.items():
            if member := schema.get("properties", {}).get(key) or schema.get("additionalProperties"):
                yield from _faults(document, member, item, f"{path}.{key}", sending)
            else:
                yield f"{path}.{key} is not a field"
    elif value not in schema.get("enum", [value]) or not re.fullmatch(
        _FORMATS.get(schema.get("format"), "(?s).*"), str(value)
    ):
        yield f"{path} can't be {value!r}"
