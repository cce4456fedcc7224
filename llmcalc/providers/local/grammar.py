"""What the model may write next, as a grammar (GBNF) that the engine enforces token by token.

It writes until it needs a result, which it asks for in one of two ways:

    In May she sold 48 / 2 =        plain arithmetic at the end of a sentence
    `5 km to miles` =               anything else for the calculator, SQL, or a call of a tool

It may first name the result and set the formula out in words, as in "tip = rate * bill". It knows
formulas far better in words than in numbers.
"""

import json
from collections.abc import Sequence
from typing import Any

from llmcalc.core.transcript import ToolSpec
from llmcalc.providers.local.allowed_numbers import Numbers

# No rule lets one number run into the next, which would spell a third. An operand may also be a
# short number of the model's own, such as 16 or 2.54, which tracing shows as assumed: refused that,
# the model would write some other number in its place.
_RULES = r"""
prose ::= words? (number words)*
words ::= letter* [^0-9`=*+/\\<.,] | letter* [.,] [ \n]
letter ::= [^0-9`=*+/\\<] | "/" [a-z]
closing ::= prose (number | [.,])? "."?
tail ::= [.,%]? "\n" | [.,%]? " " [a-zA-Z] | "%." [ \n]

operand ::= number | [1-9] [0-9] | [0-9] "." [0-9]{1,5}
arithmetic ::= before number after (operator before operand after)+
before ::= "("* "-"? "$"?
after ::= "%"? (" " [a-z]+){0,3} ("/" [a-z]+)? ")"*
operator ::= " "? [-+*/×÷^] " "? | " x " | " of "

expression ::= symbols? ((operand | name) symbols)* (operand | name)?
symbols ::= [^0-9`=\n"]* [^0-9`=\n".,]
named ::= label " = " (in-words ("\n" code | " = " arithmetic " =") | arithmetic " =")
label ::= [a-z]+ (" " ([a-zA-Z']+ | number "%"?)){0,7}
in-words ::= "("? term (" "? [-+*/^] " "? ("(" "1 + "? | "(1 - ")? (term | "12" | "100") ")"?){0,6}
term ::= [a-zA-Z] [a-zA-Z']* (" " [a-zA-Z']+){0,4} ")"?
sql ::= ("SELECT " | "WITH ") [^`\n]+

string ::= "\"" text "\""
numeric ::= "-"? number
anything ::= string | numeric | "true" | "false" | "null"
"""
_FUNCTION_NAMES = ("log10", "log2", "atan2")
_JSON_TYPES = {
    "string": "string",
    "number": "numeric",
    "integer": "numeric",
    "boolean": '("true" | "false")',
    "null": '"null"',
}


class Grammar:
    def __init__(
        self,
        numbers: Numbers,
        functions: Sequence[ToolSpec],
        *,
        calculator: bool,
        sql: bool,
    ) -> None:
        code = [_call(function) for function in functions]
        code += ["expression"] * calculator + ["sql"] * sql
        asking = 'code | arithmetic " ="' if calculator else "code"
        self.only_calculates = calculator and not sql
        self._rules = (
            f"number ::= {_one_of(sorted(numbers.spellings))}\n"
            f"name ::= {_one_of(sorted({*numbers.names, *_FUNCTION_NAMES}))}\n"
            f'code ::= "`" ({" | ".join(code)}) "` ="\n'
            f"request ::= prose ({asking}){' | named' * self.only_calculates}"
            f"{_RULES}"
        )

    def opening(self, *, may_quote: bool) -> str:
        """A request, or mere talk, which has no digits unless it may quote a known number."""
        return self._with_root("request | [^0-9`=]+" + " | closing" * may_quote)

    def after_result(self) -> str:
        return self._with_root('"."? | tail (request | closing)')

    def another_request(self) -> str:
        return self._with_root("tail request")

    def code_only(self) -> str:
        return self._with_root("code")

    def formula(self) -> str:
        return self._with_root("named | code" if self.only_calculates else "code")

    def another_formula(self) -> str:
        return self._with_root('"\\n" named')

    def code_quoting(self, words: Sequence[str]) -> str:
        """Code in which quoted text is made of `words` alone, so that none can be misspelled."""
        word = f"({_one_of(words)})"
        return self._with_root("code", text=f'{word} (" " {word})*')

    def _with_root(self, root: str, text: str = r'[^"\\`\n]*') -> str:
        return f"root ::= {root}\ntext ::= {text}\n{self._rules}"


def code_among(calculations: Sequence[str]) -> str:
    return f'root ::= "`" ({_one_of(calculations)}) "` ="'


def parameters(function: ToolSpec) -> tuple[list[str], list[str]]:
    """The required ones, which are written in order, and the others, which are written by name."""
    required = function.parameters.get("required", [])
    names = list(function.parameters.get("properties", {}))
    return [n for n in names if n in required], [n for n in names if n not in required]


def _call(function: ToolSpec) -> str:
    schema = function.parameters
    required, optional = parameters(function)
    rule = {name: _argument(schema["properties"][name], schema) for name in required + optional}
    arguments = ' ", " '.join(rule[name] for name in required)
    if optional:
        choices = " | ".join(f"{_quoted(name + '=')} {rule[name]}" for name in optional)
        named = f"({choices})"
        more = f'(", " {named})*'
        arguments = f"{arguments} {more}" if required else f"({named} {more})?"
    return f'{_quoted(function.name + "(")} {arguments} ")"'


def _argument(schema: dict[str, Any], whole: dict[str, Any]) -> str:
    if reference := schema.get("$ref"):
        schema = whole.get("$defs", {}).get(reference.rpartition("/")[2], {})
    if choices := schema.get("enum"):
        return f"({_one_of([json.dumps(choice, ensure_ascii=False) for choice in choices])})"
    if options := schema.get("anyOf"):
        if any(option.get("type") == "number" for option in options):
            return "numeric"  # a Decimal may also be a string, which could hold any number
        return f"({' | '.join(_argument(option, whole) for option in options)})"
    if schema.get("type") == "array":
        item = _argument(schema.get("items", {}), whole)
        return f'("[" ({item} (", " {item})*)? "]")'
    if schema.get("type") == "object":
        return '("{" (string ": " anything (", " string ": " anything)*)? "}")'
    return _JSON_TYPES.get(str(schema.get("type")), "anything")


def _one_of(texts: Sequence[str]) -> str:
    return " | ".join(map(_quoted, texts))


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
