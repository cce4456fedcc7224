"""Functions that the evaluator carries out itself, as they choose what to evaluate."""

from llmcalc.calc.functions.registry import Function, special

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
