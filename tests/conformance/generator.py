"""Random well-formed expressions. Most parts are of the type that their place wants, and a few are not on purpose."""

import random
import re

from tests.conformance.grammar import ATOMS, FORMS, GENERAL_FORMS, SHAPES, TYPES

HOLE = re.compile(r"<(\w+)>")
# What the name of a loop stands for, by the kind of hole that it may fill.
LOOP_NAMES = {"s": "string", "n": "number", "o": "object", "x": "any"}


def expressions(seed, count):
    """`count` distinct expressions. The same seed always gives the same ones."""
    rng = random.Random(seed)
    found = {}
    while len(found) < count:
        found[_expression(rng, "any", rng.choice([1, 2, 2, 3, 3, 4]), ())] = None
    return list(found)


def _expression(rng, kind, depth, names):
    if kind in SHAPES:
        return _shape(rng, kind, rng.choice([1, 2, 2, 3]))
    if kind not in TYPES and kind != "any":
        return rng.choice(ATOMS[kind])
    usable = [name for name in names if LOOP_NAMES[name] in (kind, "any") or kind == "any"]
    if usable and rng.random() < (0.3 if depth else 0.7):
        return rng.choice(usable)
    if kind == "any" or rng.random() < 0.03:
        kind = rng.choice([*TYPES, "string", "number", "bool", "nested"])
    chance = rng.random()
    if depth <= 0 or chance < 0.08:
        return _leaf(rng, kind)
    form = rng.choice(GENERAL_FORMS if chance < 0.3 else FORMS[kind]).replace("TYPE", rng.choice(TYPES[kind]))

    def fill(hole):
        # A loop's name is in scope after the colon that follows it.
        bound = re.findall(r"for (?:\w, )?([snox]) in [^:}]*[:}]", form[: hole.start()])
        wanted = kind if hole[1] == "same" else hole[1]
        text = _expression(rng, wanted, depth - rng.choice([1, 1, 2]), (*names, *bound))
        needs_brackets = form[hole.end() : hole.end() + 1] in ("[", ".") and text[-1].isdigit()
        return f"({text})" if needs_brackets else text

    text = HOLE.sub(fill, form)
    return f"({text})" if rng.random() < 0.9 and re.search(r"> [-+*/%?<>=!&|]|^[-!]", form) else text


def _shape(rng, kind, depth):
    """Siblings are mostly built alike, since values that have nothing in common only ever give errors."""
    if not depth:
        return rng.choice(ATOMS[kind])
    siblings = rng.random()

    def fill(_):
        if rng.random() < 0.25:
            return _shape(rng, kind, rng.randrange(depth))
        return re.sub(r'1(?!")', lambda _: rng.choice(ATOMS[kind]), _shape(random.Random(siblings), kind, depth - 1))

    return HOLE.sub(fill, rng.choice(SHAPES[kind]))


def _leaf(rng, kind):
    chance = rng.random()
    if chance < 0.04:
        return rng.choice(["null", f"convert(null, {rng.choice(TYPES[kind])})"])
    if chance < 0.12:
        typed = f"convert(local.unknown, {rng.choice(TYPES[kind])})"
        return rng.choice(["local.unknown", typed, typed, f"(local.unknown ? {_leaf(rng, kind)} : {_leaf(rng, kind)})"])
    atom = rng.choice(ATOMS[kind])
    return f"sensitive({atom})" if chance < 0.18 else atom
