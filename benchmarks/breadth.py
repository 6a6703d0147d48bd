"""Workloads for single features, and for the shapes that tend to take quadratic time."""

import json
from pathlib import Path
from random import Random

from benchmarks.cases import MARKER, REVISION, Case, Step, apply, destroy, lifetime, plans
from benchmarks.workloads import blocks, fleet


def _data(name: str, *arguments: str) -> str:
    lines = "".join(f"  {each}\n" for each in arguments)
    return f'resource "terraform_data" "{name}" {{\n{lines}}}\n'


def commands(size: int, rng: Random) -> Case:
    """The other commands, on the fleet."""
    pool = 'module.cluster["c0"].terraform_data.pool["cpu-0"]'
    steps = [
        Step("validate", "validate", "valid"),
        Step("plan -json", "plan -json", f'"add":{size + 1}'),
        Step("plan -out", "plan -out=saved", f"Plan: {size + 1} to add"),
        Step("show plan", "show saved", f"Plan: {size + 1} to add"),
        Step("show -json plan", "show -json saved", '"resource_changes"'),
        Step("apply saved -json", "apply -json saved", f'"add":{size + 1}'),
        Step("show", "show", "terraform_data"),
        Step("show -json", "show -json", '"child_modules"'),
        Step("output", "output", f"pools = {size // 10 * 8}"),
        Step("refresh-only", "plan -refresh-only", "No changes"),
        Step("-replace", f"plan '-replace={pool}'", "1 to destroy"),
        Step("state pull", "state pull", '"lineage"'),
        Step("state rm", f"state rm '{pool}'", "Removed"),
        Step("import", f"import '{pool}' some-id", "Import"),
        Step("state mv", "state mv 'module.cluster[\"c0\"]' module.renamed", "moved"),
    ]
    return Case(fleet(size, rng).files, steps)


def source(size: int, rng: Random) -> Case:
    """The commands that only read the files."""
    steps = [
        Step("validate", "validate", "valid"),
        Step("fmt", "fmt -write=false"),
        Step("graph", "graph", "digraph"),
    ]
    return Case(blocks(size, rng).files, steps)


def chain(size: int, rng: Random) -> Case:
    """Each resource uses the one before it."""
    links = (_data(f"r{i}", f"input = terraform_data.r{i - 1}.id") for i in range(1, size))
    return Case({"main.tf": MARKER + _data("r0") + "".join(links)}, lifetime(size))


def replace(size: int, rng: Random) -> Case:
    """Replacing `create_before_destroy` objects, with their users."""
    lifecycle = "lifecycle { create_before_destroy = true }"
    main = REVISION + _data("disk", f"count = {size // 2}", "triggers_replace = var.revision", lifecycle)
    main += _data("node", f"count = {size // 2}", "triggers_replace = terraform_data.disk[count.index].id", lifecycle)
    steps = [
        apply(size, name=""),
        Step("plan", "plan -var revision=1", f"{size} to add, 0 to change, {size} to destroy"),
        Step("apply", "apply -auto-approve -var revision=1", f"{size} added, 0 changed, {size} destroyed"),
    ]
    return Case({"main.tf": main}, steps)


def refactor(size: int, rng: Random) -> Case:
    """One `import` block, `-target` flag or `moved` block for each resource."""

    def resources(prefix: str) -> str:
        return "".join(_data(f"{prefix}{i}") for i in range(size))

    imports = "".join(f'import {{\n  to = terraform_data.a{i}\n  id = "id-{i}"\n}}\n' for i in range(size))
    moves = "".join(f"moved {{\n  from = terraform_data.a{i}\n  to = terraform_data.b{i}\n}}\n" for i in range(size))
    targets = " ".join(f"-target=terraform_data.a{i}" for i in range(size))
    steps = [
        Step("-target", f"plan {targets}", f"Plan: {size} to add"),
        Step("import blocks", "apply -auto-approve", f"{size} imported", {"main.tf": resources("a") + imports}),
        Step("renamed", "plan", f"{size} to destroy", {"main.tf": resources("b")}),
        Step("moved blocks", "apply -auto-approve", "0 destroyed", {"main.tf": resources("b") + moves}),
    ]
    return Case({"main.tf": resources("a")}, steps)


def loops(size: int, rng: Random) -> Case:
    """Large `for` expressions and sets of objects, over a JSON file."""
    hosts = [{"name": f"host-{i}", "rack": f"r{rng.randrange(size // 10)}", "cores": i % 64} for i in range(size)]
    main = """
locals {
  hosts   = jsondecode(file("hosts.json"))
  by_name = { for h in local.hosts : h.name => merge(h, { large = h.cores > 32 }) }
  by_rack = { for h in local.hosts : h.rack => h.name... }
  large   = toset([for h in local.hosts : h if local.by_name[h.name].large])
  all     = setunion(local.large, toset(local.hosts))
  pairs   = flatten([for rack, names in local.by_rack : [for n in names : "${rack}/${upper(n)}"]])
}
output "sizes" {
  value = "${length(local.all)} ${length(sort(local.pairs))} ${sum(local.hosts[*].cores)}"
}
"""
    return Case({"main.tf": main, "hosts.json": json.dumps(hosts)}, [Step("plan", "plan", f'"{size} {size} ')])


def sets(size: int, rng: Random) -> Case:
    """One attribute that is a set of objects, of which one changes."""
    rules = [{"port": i, "cidrs": [f"10.{rng.randrange(256)}.0.0/16"], "note": f"rule {i}"} for i in range(size)]
    value = 'toset([for r in jsondecode(file("rules.json")) : merge(r, r.port == 0 ? { note = var.revision } : {})])'
    main = REVISION + _data("rules", f"input = {value}")
    return Case({"main.tf": main, "rules.json": json.dumps(rules)}, _one_attribute())


def text(size: int, rng: Random) -> Case:
    """One attribute of `size` kilobytes, in lines, of which one changes."""
    lines = "".join(f"{rng.getrandbits(396):099x}\n" for _ in range(size * 10))
    main = REVISION + _data("text", 'input = "${var.revision}\\n${file("text.txt")}"')
    return Case({"main.tf": main, "text.txt": lines}, _one_attribute())


def _one_attribute() -> list[Step]:
    change = Step("change", "apply -auto-approve -var revision=1", "1 changed")
    return [plans(1)[1], apply(1), Step("no-op plan", "plan", "No changes"), change, destroy(1)]


def deep(size: int, rng: Random) -> Case:
    """A tree of modules in which each level calls the next twice. The size is rounded to a power of two."""
    levels = round(size / 2).bit_length()
    leaf = 'variable "parent" {}\n' + _data("own", "input = var.parent")
    files = {f"level{levels}/main.tf": leaf + 'output "ids" { value = [terraform_data.own.id] }\n'}
    for level in range(1, levels):
        call = f'{{\n  source = "../level{level + 1}"\n  parent = terraform_data.own.id\n}}\n'
        output = 'output "ids" { value = concat(module.left.ids, module.right.ids) }\n'
        files[f"level{level}/main.tf"] = f'{leaf}module "left" {call}module "right" {call}{output}'
    files["main.tf"] = MARKER + 'module "top" {\n  source = "./level1"\n  parent = "root"\n}\n'
    return Case(files, lifetime(2**levels - 1))


def folder(path: Path) -> Case:
    """A copy of the `.tf` files in and below a folder. Nothing is applied."""
    files = {str(each.relative_to(path)): each.read_text("utf-8") for each in path.rglob("*.tf")}
    steps = [Step("cold validate", "validate", "valid"), Step("validate", "validate", "valid")]
    return Case(files, [*steps, Step("plan", "plan", "Plan: "), Step("fmt", "fmt -write=false -recursive")])


WORKLOADS = (commands, source, chain, replace, refactor, loops, sets, text, deep)
