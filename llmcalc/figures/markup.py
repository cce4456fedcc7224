"""Text as a person reads it: without LaTeX, bold marks, and characters that only look plain.

Figures are found in the plain text, and their places are then carried back to the original.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import chain

_Edit = tuple[int, int, str]  # a span of the original, and what stands for it

_ODD_SPACE = re.compile("[\u00a0\u2002-\u200a\u202f]")
_ODD_HYPHEN = re.compile("[\u2010-\u2012]")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]+")
_RAISED = re.compile(r"(?<=[\d)])(?:[⁻⁺]?[⁰¹²³⁴-⁹]+|<sup>[-−]?\d+</sup>)")
_LOWERED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺−", "0123456789-+-", "<sup/>")
# Each has an opening and a closing mark. Neither 2**3**2 nor "$5 or $6" is such a pair.
_PAIRS = (
    re.compile(r"(\*\*)(?<![\w)*]..)[^\s*][^\n]{0,300}?(?<![\s*])(\*\*)(?![\w(*]|[.,]\d)"),
    re.compile(r"(\$)(?<![\w\\$].)(?=\S)(?:\\.|[^$\n\\]){1,300}(?<![\s(*])(\$)(?![\w$])"),
)
_LATEX = re.compile(
    r"""
      (?<![/^])\\[dtc]?frac(?P<terms>\{\d+\}\{[1-9]\d*\}|\d[1-9])(?![\^!/]|[.,]?\d)
    | (?<=[\d.])\\(?:overline|bar)\{(?P<repeating>\d+)\}
    | (?P<degree>\^\\circ\b|\^\{\\circ\})
    | (?P<space>\ *(?:\\[,;:\ ]\ *|\\q?quad\b\ *)+)
    | (?P<nothing>\\(?:begin|end)\{[a-z*]+\}|\\[][()!\\]|\$\$|&(?=\ ?(?:[=≈]|\\approx)))
    | \\(?P<escaped>[%$]) | \{(?P<separator>[,.])\}
    | (?P<opening>\\[dtc]?frac|\\sqrt|\\(?:text|math|box|bold|under|operator)[a-z]*|\^|_|)\{
    | (?P<closing>\})
    | \\(?P<command>[A-Za-z]+)
    """,
    re.VERBOSE,
)
_COMMANDS = {"times": "×", "cdot": "·", "div": "÷", "approx": "≈", "sim": "~", "pi": "π"}
_COMMANDS |= {"ldots": "…", "dots": "…", "left": "", "right": "", "displaystyle": ""}
_BRACKETS = {"\\sqrt": ("√(", ")"), "^": ("^(", ")"), "_": ("_", " "), "": ("{", "}")}
_OVER = ") ÷ "


class Plain:
    """`text` is what `original` says."""

    def __init__(self, original: str) -> None:
        original = _ODD_HYPHEN.sub("-", _ODD_SPACE.sub(" ", original))
        self._edits: list[_Edit] = []
        self._places: list[int] = []  # where each edit starts in `text`
        pieces, position, length = [], 0, 0
        for start, end, plain in sorted(chain(_marks(original), _latex(original))):
            if start >= position:
                pieces += [original[position:start], plain]
                self._edits.append((start, end, plain))
                self._places.append(length + start - position)
                position, length = end, self._places[-1] + len(plain)
        self.text = "".join(pieces) + original[position:]

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Where `text[start:end]` stands in the original."""
        return self._origin(start)[0], self._origin(end - 1)[1]

    def _origin(self, place: int) -> tuple[int, int]:
        at = bisect_right(self._places, place) - 1
        if at >= 0:
            start, end, plain = self._edits[at]
            beyond = place - self._places[at] - len(plain)
            if beyond < 0:
                return start, end
            place = end + beyond
        return place, place + 1


def _marks(text: str) -> Iterator[_Edit]:
    for pattern in _PAIRS:
        for pair in pattern.finditer(text):
            yield from ((*pair.span(1), ""), (*pair.span(2), ""))
    if not text.isascii() or "<sup>" in text:
        # A mark of no width between 3 and 60 leaves 360 on the screen.
        yield from ((*mark.span(), "") for mark in _INVISIBLE.finditer(text))
        yield from ((*m.span(), f"^{m[0].translate(_LOWERED)}") for m in _RAISED.finditer(text))


def _latex(text: str) -> Iterator[_Edit]:
    if not any(mark in text for mark in ("\\", "{", "$$")):
        return
    closers: list[str] = []  # what stands for the end of each group that is open
    denominator = -1  # where one is due
    for token in _LATEX.finditer(text):
        start, end = token.span()
        if token["closing"]:
            plain = closers.pop() if closers else "}"
            denominator = end if plain == _OVER else -1
            if not plain and text[start - 1].isalpha() and text[end : end + 1].isdigit():
                plain = " "  # digits that touch a word would pass for part of a name
        elif token["opening"] is not None:
            is_denominator = denominator >= 0 and not text[denominator:start].strip()
            plain, closer = ("(", "))") if is_denominator else _brackets(token["opening"])
            closers.append(closer)
        else:
            plain = _spelled(token)
        yield start, end, plain


def _brackets(command: str) -> tuple[str, str]:
    return ("((", _OVER) if command.endswith("frac") else _BRACKETS.get(command, ("", ""))


def _spelled(token: re.Match[str]) -> str:
    if terms := token["terms"]:
        follows_a_number = re.fullmatch(r"[\d}]", token.string[token.start() - 1 : token.start()])
        fraction = "/".join(re.findall(r"(?<=\{)\d+|\d", terms))
        return f" {fraction}" if follows_a_number else fraction
    if token["repeating"]:
        return f"{token['repeating'] * 3}…"
    if command := token["command"]:
        return _COMMANDS.get(command, f"\\{command} ")
    if token["degree"] or token["space"]:
        return "°" if token["degree"] else " "
    return token["escaped"] or token["separator"] or ""
