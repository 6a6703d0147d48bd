import pytest

from language.diagnostics import EngineError
from language.values.model import Tuple
from tests.support.values import value_of


def failures(text, **symbols):
    with pytest.raises(EngineError) as raised:
        value_of(text, **symbols)
    return raised.value.diagnostics


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        ("{ size = 1 }.sise", ".sise", 'Did you mean "size"'),
        ('{ gpu_pool = 1 }[lower("gpu-pool")]', '[lower("gpu-pool")]', 'Did you mean "gpu_pool"'),
        ("[1, 2][2]", "[2]", "last position in this tuple is 1"),
        ("[{ a = 1 }].a", ".a", "[*].a"),
        ("toset([1])[0]", "[0]", "tolist"),
        ('1 + "x"', '"x"', "a number is required"),
        ("1 + 0 / 0", "0 / 0", "divided by zero"),
        ('"a${[1]}"', "[1]", "string is required"),
        ('"a${null}b"', "null", "null"),
        ("uper(1)", "uper(1)", 'Did you mean "upper"'),
        ('substr("a", [], 1)', "[]", '"offset"'),
        ('max([1, "x"]...)', '[1, "x"]', "a number is required"),
        ('max("a"...)', '"a"', "expanded"),
        ("[for x in 1 : x]", "1", "needs a collection"),
        ("[for x in [] : x if 2]", "2", "bool is required"),
        ('{ for x in [1, 2] : "k" => x }', '"k"', 'the key "k"'),
        ("{ a.b = 1 }", "a.b", "parentheses"),
        ("true ? { a = [1] } : { a = 1 }", "true ? { a = [1] } : { a = 1 }", 'at ["a"], the true one is tuple'),
        ("try([][0], {}.a)", "try([][0], {}.a)", "This tuple is empty"),
    ],
)
def test_an_error_points_at_its_cause(text, place, words):
    (found,) = failures(text)
    assert found.span.text == place
    assert words in found.detail


def test_independent_errors_come_together_and_a_loops_only_once():
    found = failures("[a, [for x in range(100) : x.b], 1 + c]")
    assert [each.span.text for each in found] == ["a", ".b", "c"]


@pytest.mark.parametrize(
    "text",
    [
        "{ a = 1 }[secret]",
        "tomap({ hunter22 = 1 })[secret]",
        "sensitive({ hunter2 = 1 }).hunter3",
        "sensitive([{ hunter2 = 1 }])[*].hunter3",
        "{ (secret) = 1 }.hunter3",
        "{ for x in [1, 2] : secret => x }",
        "{ for x in sensitive([plain, plain]) : x => 1 }",
        "[for x in sensitive([plain]) : {}[x]]",
        "[for x in sensitive([plain]) : parseint(x, 10)]",
        "true ? sensitive({ hunter2 = [] }) : { a = 1 }",
        "secret + 1",
        "tonumber(secret)",
        "convert({ (secret) = [] }, map(string))",
        "try(parseint(secret, 10))",
    ],
)
def test_no_error_shows_a_sensitive_value(text):
    shown = "".join(each.detail for each in failures(text, secret=value_of('sensitive("hunter2")'), plain="hunter2"))
    assert "hunter2" not in shown


def test_a_chain_of_operators_may_be_of_any_length():
    assert value_of(" + ".join(["1"] * 20_000)) == 20_000
    assert value_of(" && ".join(["true"] * 20_000)) is True


def test_a_value_nested_beyond_all_use_is_a_clear_error():
    deep = Tuple(())
    for _ in range(100_000):
        deep = Tuple([deep])
    assert failures("deep == []", deep=deep)[0].summary == "Nested too deeply"
