"""Random configurations, and random edits to them."""

from dataclasses import dataclass, field


@dataclass
class Item:
    """A resource block, or a call of a module with two resources. It may use only the items before it."""

    name: str
    is_module: bool
    keys: int | list[str] | None
    late: bool
    # Linked items can be swapped in place, which only works if they are created before they are destroyed.
    linkable: bool
    token: int = 0
    note: int = 0
    # Each is a name, and whether only that item's first instance is used.
    uses: list[tuple[str, bool]] = field(default_factory=list)
    links: list[str] = field(default_factory=list)


class World:
    def __init__(self, rng):
        self.rng = rng
        self.items = []
        self.moves = []
        self.made = 0
        for _ in range(rng.randint(2, 6)):
            self.add()

    def edit(self):
        edits = [self.add, self.remove, self.replace, self.replace, self.update, self.rekey, self.rewire]
        edits += [self.flip_lateness, self.reverse, self.rename]
        for _ in range(self.rng.randint(1, 4)):
            (self.rng.choice(edits) if self.items else self.add)()
        earlier = set()
        for item in self.items:
            item.uses = [each for each in item.uses if each[0] in earlier]
            item.links = [each for each in item.links if each in earlier]
            earlier.add(item.name)

    def fresh_name(self):
        self.made += 1
        return f"n{self.made}"

    def some_keys(self):
        return self.rng.choice([None, None, self.rng.randint(0, 3), self.rng.sample("abc", self.rng.randint(0, 3))])

    def add(self):
        rng = self.rng
        linkable = rng.random() < 0.15
        item = Item(self.fresh_name(), rng.random() < 0.25, self.some_keys(), linkable or rng.random() < 0.25, linkable)
        self.items.insert(rng.randint(0, len(self.items)), item)
        self.rewire(item)

    def remove(self):
        self.items.remove(self.rng.choice(self.items))

    def replace(self):
        self.rng.choice(self.items).token += 1

    def update(self):
        self.rng.choice(self.items).note += 1

    def rekey(self):
        self.rng.choice(self.items).keys = self.some_keys()

    def rewire(self, item=None):
        rng = self.rng
        item = item or rng.choice(self.items)
        earlier = self.items[: self.items.index(item)]
        item.uses = [(each.name, rng.random() < 0.3) for each in earlier if rng.random() < 0.4]
        item.links = [each.name for each in earlier if each.linkable and rng.random() < 0.5]

    def flip_lateness(self):
        item = self.rng.choice(self.items)
        item.late = item.linkable or not item.late

    def reverse(self):
        """The user comes to be used."""
        user = self.rng.choice(self.items)
        if user.uses:
            used = next((each for each in self.items if each.name == user.uses[0][0]), None)
            if used and self.items.index(used) < self.items.index(user):
                self.items.remove(user)
                self.items.insert(self.items.index(used), user)
                used.uses.append((user.name, False))

    def rename(self):
        item = self.rng.choice(self.items)
        old, item.name = item.name, self.fresh_name()
        if self.rng.random() < 0.7:
            self.moves.append((item.is_module, old, item.name))
        for each in self.items:
            each.uses = [(item.name if name == old else name, first) for name, first in each.uses]
            each.links = [item.name if name == old else name for name in each.links]

    def files(self, kind, body):
        """`body(uses, links, token, note)` gives the arguments of a resource of type `kind`."""
        by_name = {item.name: item for item in self.items}

        def ids(name, first=False):
            item = by_name[name]
            whole = f"module.{name}" if item.is_module else f"{kind}.{name}"
            if item.keys is None:
                return f"[{whole}.id]"
            if first and item.keys:
                key = "0" if isinstance(item.keys, int) else f'"{item.keys[0]}"'
                return f"[{whole}[{key}].id]"
            return f"[for each in {whole} : each.id]"

        def resource(name, late, repetition, *arguments):
            lifecycle = "lifecycle { create_before_destroy = true }" if late else ""
            return f'resource "{kind}" "{name}" {{\n{repetition}\n{body(*arguments)}\n{lifecycle}\n}}\n'

        blocks = []
        for item in self.items:
            uses = f"flatten([{', '.join(ids(*each) for each in item.uses)}])"
            links = f"flatten([{', '.join(map(ids, item.links))}])"
            repetition = ""
            if isinstance(item.keys, int):
                repetition = f"count = {item.keys}"
            elif item.keys is not None:
                repetition = "for_each = {" + ", ".join(f"{key} = 1" for key in item.keys) + "}"
            if item.is_module:
                arguments = f"uses = {uses}\nlinks = {links}\ntoken = {item.token}\nnote = {item.note}"
                source = "./late" if item.late else "./early"
                blocks.append(f'module "{item.name}" {{\nsource = "{source}"\n{repetition}\n{arguments}\n}}\n')
            else:
                blocks.append(resource(item.name, item.late, repetition, uses, links, item.token, item.note))
        for is_module, old, new in self.moves:
            prefix = "module" if is_module else kind
            blocks.append(f"moved {{\nfrom = {prefix}.{old}\nto = {prefix}.{new}\n}}\n")
        files = {"main.tf": "locals {}\n" + "".join(blocks)}
        for folder in "early", "late":
            files[f"{folder}/main.tf"] = (
                "".join(f'variable "{name}" {{}}\n' for name in ("uses", "links", "token", "note"))
                + resource("inner", False, "", "var.uses", "[]", "var.token", 0)
                + resource("outer", folder == "late", "", f"[{kind}.inner.id]", "var.links", 0, "var.note")
                + f'output "id" {{ value = {kind}.outer.id }}\n'
            )
        return files
