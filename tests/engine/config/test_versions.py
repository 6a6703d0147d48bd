import pytest

from engine.config.versions import parse_constraints, parse_version


@pytest.mark.parametrize(
    ("constraints", "allowed", "refused"),
    [
        ("~> 1.2", "1.2.0 1.9.9", "1.1.9 2.0.0 1.3.0-rc1"),
        ("~> 1.2.3", "1.2.3 1.2.10", "1.2.2 1.3.0"),
        ("~> 1", "1.0.0 1.5.0", "2.0.0"),
        (">= 1.0, < 2, != 1.4.1", "1.0.0 1.4.2", "1.4.1 2.0.0 0.9.0"),
        ("1.2.0-rc1", "1.2.0-rc1", "1.2.0 1.2.0-rc2"),
        ("= 1.2", "1.2.0 v1.2.0+build", "1.2.1"),
        ("", "0.0.1", "1.0.0-beta"),
    ],
)
def test_constraints(constraints, allowed, refused):
    offered = [*allowed.split(), *refused.split()]
    assert [each for each in offered if parse_constraints(constraints).allows(parse_version(each))] == allowed.split()


def test_one_number_pins_nothing_for_a_module():
    assert parse_constraints("~> 1", for_provider=False).allows(parse_version("2.0.0"))


def test_versions_sort_as_semantic_versioning_says():
    ordered = ["1.0.0-2", "1.0.0-10", "1.0.0-alpha", "1.0.0-alpha.1", "1.0.0-beta", "1.0.0", "1.2.0", "1.10.0"]
    assert [str(each) for each in sorted(map(parse_version, reversed(ordered)))] == ordered


def test_the_canonical_form_is_sorted_and_has_no_repeats():
    assert str(parse_constraints("<3, ~>2.1,>=1.5, >= 1.5.0, =2.2")) == ">= 1.5.0, ~> 2.1, 2.2.0, < 3.0.0"
