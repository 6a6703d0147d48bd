import operator
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from language.diagnostics import EngineError
from language.values import numbers
from language.values.digits import significant_digits
from language.values.numbers import from_float, parse, to_string
from tests.support.values import NUMBERS

FLOATS = st.floats(-1e100, 1e100).filter(lambda number: abs(number) > 1e-100)
OPERATIONS = st.sampled_from(
    [
        (numbers.add, operator.add),
        (numbers.subtract, operator.sub),
        (numbers.multiply, operator.mul),
        (numbers.divide, operator.truediv),
    ]
)


def exact(number):
    return Fraction(*numbers.ratio(number))


@pytest.mark.parametrize(
    ("text", "shown"),
    [("007", "7"), ("+1.50", "1.5"), ("-.5e1", "-5"), ("5.", "5"), ("1p3", "8"), ("-0", "-0"), ("inf", "+Inf")],
)
def test_parsing(text, shown):
    assert to_string(parse(text)) == shown


@pytest.mark.parametrize("text", ["", ".", "1e", "0x10", "1_0", " 1", "1\n", "NaN", "١", "--1", "Infinity"])
def test_what_is_not_a_number(text):
    assert parse(text) is None


@pytest.mark.parametrize("text", ["1e999999999", "1e-999999999", "1p999999999", "1" * 4001])
def test_a_number_out_of_range_is_refused(text):
    with pytest.raises(EngineError, match="out of range"):
        parse(text)


def test_the_extremes_of_the_range_print():
    assert to_string(parse("1e100000")) == "1" + "0" * 100000
    assert to_string(parse("1e-100000")) == "0." + "0" * 99999 + "1"


def test_a_whole_result_is_an_int_again():
    assert type(numbers.multiply(parse("2.5"), 4)) is int
    assert type(parse("1e100")) is int


def test_a_number_prints_as_many_digits_as_its_precision_has():
    assert to_string(from_float(2.0**70)) == "1180591620717411300000"
    assert to_string(numbers.divide(1, 3, numbers.COUNT_PRECISION)) == "0.33333333333333333334"
    assert to_string(numbers.divide(1, 3)) == "0." + "3" * 154 + "5"


def test_equal_numbers_hash_alike():
    assert len({from_float(0.1), parse("0.1")}) == 1
    assert len({from_float(2.0**70), 2**70}) == 1


@given(NUMBERS, NUMBERS, OPERATIONS)
def test_arithmetic_is_rounded_to_the_nearest_of_512_bits(first, second, pair):
    assume(second != 0)
    ours, reference = pair
    wanted = reference(exact(first), exact(second))
    assert abs(exact(ours(first, second)) - wanted) <= abs(wanted) / 2**512


@given(FLOATS, FLOATS, OPERATIONS)
def test_53_bit_arithmetic_agrees_with_the_machine(first, second, pair):
    ours, reference = pair
    assert numbers.to_float(ours(from_float(first), from_float(second), 53)) == reference(first, second)


@given(FLOATS)
def test_a_float_prints_as_briefly_as_python_prints_it(number):
    text = to_string(from_float(number))
    assert float(text) == number
    assert len(Decimal(text).normalize().as_tuple().digits) <= len(Decimal(repr(number)).as_tuple().digits)


@given(NUMBERS, NUMBERS)
def test_text_reads_back_as_the_same_number(first, second):
    assume(second != 0)
    quotient = numbers.divide(first, second)
    assert exact(parse(to_string(quotient))) == exact(quotient)


@given(NUMBERS, NUMBERS)
def test_comparison_is_exact(first, second):
    assert numbers.compare(first, second) == (exact(first) > exact(second)) - (exact(first) < exact(second))


@given(FLOATS.map(abs))
def test_significant_digits_agree_with_python(number):
    digits, point = significant_digits(*number.as_integer_ratio(), 10)
    assert Decimal(f"0.{digits}e{point}") == Decimal(f"{number:.9e}")
