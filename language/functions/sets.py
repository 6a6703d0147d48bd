"""Functions on sets."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from math import prod

from language.functions.arguments import check_item_count, wrong_type
from language.functions.catalog import builtin
from language.functions.framework import ArgumentError, Parameter, failure
from language.functions.queries import length_range
from language.values.convert import as_list, convert
from language.values.marks import mark, unmark
from language.values.model import List, Refinement, Sequential, Set, Tuple, Unknown, Value, is_known, type_of
from language.values.sets import make_set
from language.values.types import DYNAMIC, ListType, SetType, TupleType, Type, list_of, set_of, tuple_of
from language.values.unify import unify
from language.values.unknowns import refined

_SET = set_of(DYNAMIC)
_MIXED = "The items of the sets must all be of one type."
# Past these, Terraform gives up on bounding the length of a product.
_MOST_BOUNDED_FACTOR = 1024
_MOST_BOUNDED_PRODUCT = 2048


def _common_type(*sets: Set | Unknown) -> SetType:
    # An empty set of no particular type fits any other.
    types = [each.type for each in sets if isinstance(each, Unknown) or each.items or each.type is not _SET]
    element = unify([each.element for each in types if isinstance(each, SetType)] or [DYNAMIC])
    if element is None:
        raise failure(_MIXED)
    return set_of(element)


def _sets_of(sets: Sequence[Set], type_: SetType) -> list[Set]:
    converted = [each for each in (convert(each, type_) for each in sets) if isinstance(each, Set)]
    if any(each.items and each.type is not type_ for each in converted):
        raise failure(_MIXED)
    return converted


@builtin(_SET, variadic=_SET, returns=_common_type)
def setunion(first: Set, *others: Set) -> Value:
    type_ = _common_type(first, *others)
    return make_set(type_.element, [item for each in _sets_of((first, *others), type_) for item in each.items])


def _filtered(sets: Sequence[Set], keep_shared: bool) -> Value:
    type_ = _common_type(*sets)
    if not all(map(is_known, sets)):
        return Unknown(type_)
    kept, *others = (each.items for each in _sets_of(sets, type_))
    for items in others:
        present = set(items)
        kept = [item for item in kept if (item in present) is keep_shared]
    return Set(type_.element, kept)


@builtin(_SET, variadic=_SET, returns=_common_type)
def setintersection(first: Set, *others: Set) -> Value:
    return _filtered((first, *others), keep_shared=True)


@builtin(_SET, _SET, returns=_common_type)
def setsubtract(first: Set, second: Set) -> Value:
    return _filtered((first, second), keep_shared=False)


def _factor_element(factor: Value, index: int) -> Type:
    type_ = type_of(factor)
    if isinstance(type_, ListType | SetType):
        return type_.element
    if not isinstance(type_, TupleType):
        raise wrong_type(index, "a list, tuple or set", factor)
    element = unify(type_.elements) if type_.elements else DYNAMIC
    if element is None:
        raise ArgumentError(index, "its items must all be of one type")
    return element


def _unknown_product(type_: Type, factors: Sequence[Sequential | Unknown]) -> Value:
    most = 1
    for factor in factors:
        least, count = length_range(factor)
        if isinstance(factor, Set) and least != count:
            return Unknown(type_)
        if count is None or count > _MOST_BOUNDED_FACTOR or most * count > _MOST_BOUNDED_PRODUCT:
            return Unknown(type_)
        most *= count
    # Terraform promises one item even where a factor may be empty. A promise that can break would be a wrong plan.
    fewest = min(1, *(length_range(factor)[0] for factor in factors))
    return refined(type_, Refinement(not_null=True, min_length=fewest, max_length=most))


@builtin(variadic=Parameter(DYNAMIC, allow_unknown=True, allow_marked=True), returns=DYNAMIC)
def setproduct(*sets: Value) -> Value:
    if len(sets) < 2:
        raise failure("It needs at least two lists or sets.")
    elements = [_factor_element(each, index) for index, each in enumerate(sets)]
    factors: list[Sequential | Unknown] = []
    marks = 0
    for bare, own in map(unmark, sets):
        assert isinstance(bare, Sequential | Unknown)
        factors.append(bare)
        marks |= own
    row = tuple_of(elements)
    as_set = any(isinstance(each.type, SetType) for each in factors)
    known = [
        each.items for each in factors if isinstance(each, Sequential) and len(each.items) == length_range(each)[0]
    ]
    if len(known) < len(factors):
        return mark(_unknown_product(set_of(row) if as_set else list_of(row), factors), marks)
    check_item_count(prod(map(len, known)))
    columns = [[convert(item, element) for item in items] for items, element in zip(known, elements, strict=True)]
    rows = list(map(Tuple, product(*columns)))
    if rows and row.has_dynamic:
        settled = as_list(rows)
        if settled is None:
            raise failure(_MIXED)
        return mark(make_set(settled.element, rows) if as_set else settled, marks)
    return mark(make_set(row, rows) if as_set else List(row, rows), marks)
