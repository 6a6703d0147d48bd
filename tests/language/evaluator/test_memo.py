import pytest

from language.diagnostics import EngineError
from language.evaluator import Scope, evaluate
from language.functions import Environment
from language.values.model import same
from tests.support.values import parsed, value_of

POOLS = value_of('[for i in range(40) : { id = "p${i}" }]')
REPEATED = ["pools[*].id", "concat(pools, [extra])", "[for p in pools : [p.id, extra]]", "true ? pools : []"]


@pytest.mark.parametrize("text", REPEATED)
def test_work_on_a_large_collection_is_done_once(text):
    expression = parsed(text)
    first, second = (evaluate(expression, Scope(), {"pools": POOLS, "extra": "x"}) for _ in range(2))
    assert first is second


@pytest.mark.parametrize("text", REPEATED)
def test_a_remembered_result_is_never_stale(text):
    expression = parsed(text)
    for pools in POOLS, value_of("reverse(pools)", pools=POOLS), value_of("sensitive(pools)", pools=POOLS):
        for extra in "1", "true", "0", "-0", "sensitive(0)", "[]", "tolist([])", "null", "tostring(null)", "unknown":
            symbols = {"pools": pools, "extra": value_of(extra)}
            got, wanted = evaluate(expression, Scope(), symbols), value_of(text, **symbols)
            assert same(got, wanted) and repr(got) == repr(wanted)


def test_an_error_is_reported_every_time():
    expression = parsed("pools[*].name")
    for _ in range(2):
        with pytest.raises(EngineError):
            evaluate(expression, Scope(), {"pools": POOLS})


def test_a_loop_that_calls_an_impure_function_runs_again():
    scope = Scope()
    scope.environment = Environment(".", applying=True, plan_timestamp="")
    expression = parsed("[for p in pools : uuid()]")
    assert evaluate(expression, scope, {"pools": POOLS}) != evaluate(expression, scope, {"pools": POOLS})
