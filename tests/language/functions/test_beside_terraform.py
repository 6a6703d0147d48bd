"""Each function's ordinary call, with one argument after another swapped for an awkward one."""

import json
import os
import random
import re
import subprocess

from language import functions
from tests.support.console import Console, shown
from tests.support.tools import reference

U = "local.unknown"
AWKWARD = [
    *("null", '""', '"é"', "0", "-1", "1.5", "true", "[]", "{}", "[null]", '["a", 1]', "[[1], []]", "{ a = null }"),
    *("tolist([])", "toset([])", "tomap({})", 'toset(["a", "b"])', 'tolist(["a", null])', 'tomap({ a = "x" })'),
    *("tostring(null)", "convert(null, list(string))", "convert(null, map(string))", "(true ? null : { a = 1 })"),
    *(U, f"tostring({U})", f"tonumber({U})", f'"a-${{{U}}}"', f"[{U}]", f'["a", tostring({U})]', f"{{ a = {U} }}"),
    *(f"convert({U}, list(string))", f"convert({U}, set(string))", f"convert({U}, map(string))"),
    *(f'({U} ? ["a"] : ["b"])', f"({U} ? {{ a = 1 }} : {{ a = 2 }})", f'toset(["a", {U}])', f'tolist(["a", {U}])'),
    *(f'({U} ? ["a"] : ["b", "c"])', f'tomap({{ a = "x", b = {U} }})', f"[true, {U}]", f"[{U}, false]"),
    *(f"sensitive({U})", f"[sensitive({U})]", "sensitive(null)", '[sensitive("a"), "b"]', '{ a = sensitive("x") }'),
    *("var.ephemeral", "[var.ephemeral]", "sensitive(@)", f"({U} ? @ : @)", f"sensitive({U} ? @ : @)"),
]
TIME, RANGE, LIST, MAP = '"2024-01-01T00:00:00Z"', '"10.0.0.0/8"', 'tolist(["a", "b"])', 'tomap({ a = "x" })'
CALLS = [
    *((name, "-2") for name in ("abs", "ceil", "floor", "signum", "tonumber", "tostring", "range")),
    *((name, "8", "2") for name in ("log", "pow", "max", "min")),
    *((name, "[true, false]") for name in ("alltrue", "anytrue")),
    *((name, LIST) for name in ("compact", "distinct", "flatten", "length", "reverse", "sort", "tolist", "toset")),
    *((name, MAP) for name in ("keys", "values", "tomap", "jsonencode", "yamlencode", "ephemeralasnull")),
    *((name, '"a"') for name in ("issensitive", "nonsensitive", "sensitive", "chomp", "lower", "upper", "title")),
    *((name, '"a"') for name in ("strrev", "trimspace", "urlencode", "base64encode", "base64gzip", "basename")),
    *((name, '"a"') for name in ("dirname", "pathexpand", "md5", "sha1", "sha256", "sha512", "base64sha256")),
    *((name, '"1234"') for name in ("base64sha512", "base64decode", "csvdecode", "jsondecode", "yamldecode")),
    *((name, '"main.tf"') for name in ("abspath", "file", "filebase64", "fileexists", "filemd5", "filesha1")),
    *((name, '"main.tf"') for name in ("filesha256", "filesha512", "filebase64sha256", "filebase64sha512")),
    *((name, '"a-b"', '"a"') for name in ("startswith", "endswith", "strcontains", "trim", "trimprefix", "trimsuffix")),
    *((name, '"(a)"', '"a-b"') for name in ("split", "regex", "regexall")),
    *((name, LIST, LIST) for name in ("concat", "coalesce", "coalescelist", "setproduct", "zipmap")),
    *((name, '["a"]', '["b"]') for name in ("concat", "setunion", "setintersection", "setsubtract", "setproduct")),
    *((name, LIST, '"a"') for name in ("contains", "index")),
    *((name, LIST, "1") for name in ("element", "chunklist")),
    *((name, '"YQBh"', '"latin1"') for name in ("textdecodebase64", "textencodebase64")),
    *((name, '"x-%v"', '"a"') for name in ("format", "formatlist")),
    *(("format", '"%s"', '"a"'), ("formatlist", '"%s%s"', LIST, LIST), ("tobool", '"true"'), ("one", '["a"]')),
    *(("coalesce", '""', '"a"'), ("coalescelist", "[]", "[1]"), ("element", '[1, "a"]', "1"), ("sum", "[1, 2]")),
    *(("slice", LIST, "0", "1"), ("slice", '[1, "a"]', "0", "1"), ("matchkeys", LIST, LIST, '["a"]')),
    *(("lookup", MAP, '"a"', '"d"'), ("lookup", MAP, '"z"', '"d"'), ("lookup", "{ a = 1 }", '"z"', '"d"')),
    *(("lookup", "{ a = 1 }", '"a"'), ("merge", MAP, MAP), ("merge", "{ b = 1 }", "{ c = 2 }"), ("merge", MAP)),
    *(("merge", "null", MAP), ("zipmap", '["a", "b"]', "[1, true]"), ("transpose", '{ a = ["b"] }')),
    *(("join", '","', LIST), ("indent", "2", '"a"'), ("substr", '"abc"', "1", "1"), ("parseint", '"11"', "2")),
    *(("replace", '"abc"', '"b"', '"x"'), ("range", "1", "4", "2"), ("uuidv5", '"dns"', '"a"')),
    *(("cidrhost", RANGE, "1"), ("cidrnetmask", RANGE), ("cidrsubnet", RANGE, "2", "1"), ("cidrsubnets", RANGE, "2")),
    *(("formatdate", '"YYYY"', TIME), ("timeadd", TIME, '"1h"'), ("timecmp", TIME, TIME)),
    *(("fileset", '"."', '"*.tf"'), ("templatefile", '"main.tf"', "{}")),
    *((f"provider::terraform::{name}", MAP) for name in ("encode_expr", "encode_tfvars")),
    ("provider::terraform::decode_tfvars", '"a = 1"'),
]
# Where Terraform gives a result that apply would contradict, drops a mark, or checks an argument late or never.
DIFFERENT_ON_PURPOSE = [
    r"matchkeys\(.*\), .*\), .*unknown",
    r'formatlist\("%s%s",.*unknown',
    r"flatten\(\[sensitive.*unknown",
    r"templatefile\(.*, sensitive\(local.unknown\)",
    r"(alltrue|anytrue)\(toset.*unknown",
    r'merge\((\(true[^,]*$|null, toset\(\[")',
]


def awkward_calls():
    for name, *arguments in CALLS:
        for position, ordinary in enumerate(arguments):
            for awkward in AWKWARD:
                swapped = [*arguments[:position], awkward.replace("@", ordinary), *arguments[position + 1 :]]
                yield f"{name}({', '.join(swapped)})"


def test_every_repeatable_function_of_terraform_is_tried():
    left_out = {"base64gunzip", "cidrcontains", "urldecode", "can", "convert", "try", "templatestring"}
    left_out |= {"bcrypt", "plantimestamp", "rsadecrypt", "timestamp", "uuid"}
    assert set(functions.names()) - {name for name, *_ in CALLS} == left_out


def observed(show, call):
    result = show(call)
    if result.startswith("(known after apply)"):
        return result, *map(show, (f"{call} == null", f"length({call}) > 0", f"issensitive({call})"))
    return (result, show(f"nonsensitive({call})")) if result.startswith("(sensitive value)") else (result,)


def test_awkward_arguments_give_what_terraform_gives(tmp_path):
    """FUNCTION_CALLS=100000 tries them all."""
    calls = [call for call in awkward_calls() if not re.match("|".join(DIFFERENT_ON_PURPOSE), call)]
    chosen = random.Random(1).sample(calls, min(len(calls), int(os.environ.get("FUNCTION_CALLS", 1000))))
    with Console(tmp_path) as console:
        wanted = {call: observed(console.shown, call) for call in chosen}
    assert {call: observed(lambda text: shown(text, tmp_path), call) for call in chosen} == wanted


def test_awkward_arguments_raise_only_errors_that_users_can_read():
    results = [shown(call) for call in awkward_calls()]
    assert 0 < results.count("error") < len(results)


def test_every_function_that_the_references_list_is_here(tmp_path):
    listed = set()
    for name in ("terraform", "tofu"):
        output = subprocess.check_output([reference(name), "metadata", "functions", "-json"], cwd=tmp_path)
        listed |= {name.removeprefix("core::") for name in json.loads(output)["function_signatures"]}
    assert listed == {name for name in functions.names() if "::" not in name}
