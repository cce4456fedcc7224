"""Equations and conditions. The evaluator carries out those that choose what to evaluate."""

from llmcalc.calc.functions.registry import Function, special
from llmcalc.calc.operators import is_true
from llmcalc.calc.values import Value

special(
    __name__,
    Function(
        "solve(equation, [x], [low], [high])",
        "The real value of one unknown, or a list if there are several, between low and high",
        "solve(x^2 = 4, x)",
    ),
)
special(
    __name__, Function("if(condition, then, otherwise)", "One of two values", "if(2 > 1, 10, 20)")
)
special(__name__, Function("and(condition, …)", "Whether all of them hold", "and(1 < 2, 2 < 3)"))
special(__name__, Function("or(condition, …)", "Whether any of them holds", "or(1 > 2, 2 < 3)"))


@Function("not(condition)", "Whether it does not hold", "not(1 > 2)")
def negation(condition: Value) -> Value:
    return not is_true(condition)
