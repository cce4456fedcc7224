"""What each built-in tool is, for the code that runs, shows or repeats its calls."""

from dataclasses import dataclass

from llmcalc.core.transcript import ToolCall, ToolSpec


@dataclass(frozen=True)
class ToolRole:
    name: str  # what a model calls it, and what a session stores
    code: str = ""  # the argument that holds its code, which is shown without a label
    is_repeatable: bool = False  # it changes only the calculator, so it is safe to run again
    is_proposal: bool = False  # the user says yes or no, and either reply ends the request
    takes_formulas: bool = False  # it evaluates its arguments itself, so they are passed as text
    downloads: bool = False
    hint: str = ""  # how to call it, for a model that is shown no schemas


CALCULATE = ToolRole("calculate", code="expressions", is_repeatable=True)
QUERY = ToolRole("query", code="sql", is_repeatable=True)
FIND_TABLES = ToolRole("find_tables", is_repeatable=True)
EXTRACT = ToolRole("extract")
REMEMBER = ToolRole(
    "remember", is_proposal=True, hint='remember("fact") saves a fact, when asked to.'
)
DEFINE = ToolRole("define", is_proposal=True)
PLOT = ToolRole(
    "plot",
    is_repeatable=True,
    takes_formulas=True,
    hint='plot("line", "x^2", start=0, stop=5) draws a formula.',
)
FETCH = ToolRole("fetch", downloads=True)
SET_INPUTS = ToolRole("set_inputs", is_repeatable=True)
USERS_OWN = ToolRole("")  # nothing is known of it, so it is never run a second time

BUILT_IN = {
    role.name: role
    for role in (CALCULATE, QUERY, FIND_TABLES, EXTRACT, REMEMBER, DEFINE, PLOT, FETCH, SET_INPUTS)
}


def role_of(tool: ToolCall | ToolSpec) -> ToolRole:
    return BUILT_IN.get(tool.name, USERS_OWN)
