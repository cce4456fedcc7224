"""The calculator: exact where the answer is rational, and certified to its last digit elsewhere.

This package is on the path of `llmcalc calc`, which has to start quickly. So it avoids
dataclasses and typing, and loads flint and pint only when a calculation needs them.
"""

from llmcalc.calc.calculator import Calculator
from llmcalc.calc.errors import CalcError
from llmcalc.calc.reference import function_help, function_names, tool_description
from llmcalc.calc.result import Result
from llmcalc.calc.values import Columns

__all__ = [
    "CalcError",
    "Calculator",
    "Columns",
    "Result",
    "function_help",
    "function_names",
    "tool_description",
]
