"""Standard output, when it is a terminal."""

from rich.console import Console
from rich.text import Text

from llmcalc.core.text import printable
from llmcalc.ui.panels import READING_WIDTH
from llmcalc.ui.prose import prose_lines
from llmcalc.ui.wrap import wrap

_HANG = 4  # deeper than a branch of a tree, so that a line's rest is not taken for one
_MARKED = r"(?<!\S)\S+\s+\[(untraced|incomplete)\]"


def print_answer(marked: str, *, spaced: bool) -> None:
    console = Console()
    text = Text("\n").join(prose_lines(printable(marked), min(console.width, READING_WIDTH)))
    text.highlight_regex(_MARKED, "bold red")
    console.print(Text.assemble("\n", text, "\n") if spaced else text, soft_wrap=True)


def print_text(text: str) -> None:
    console = Console()
    lines = []
    for line in printable(text).split("\n"):
        depth = min(len(line) - len(line.lstrip(" ")), console.width // 2)
        first, *rest = wrap(Text(line[depth:]), console.width - depth - _HANG, fold=False)
        lines += [Text(line[:depth]) + first, *(Text(" " * (depth + _HANG)) + r for r in rest)]
    console.print(Text("\n").join(lines), soft_wrap=True)
