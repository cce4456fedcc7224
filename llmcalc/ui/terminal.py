"""Standard output, when it is a terminal."""

from rich.console import Console
from rich.text import Text

from llmcalc.plain import printable
from llmcalc.ui.panels import READING_WIDTH
from llmcalc.ui.prose import prose_lines
from llmcalc.ui.wrap import indent, wrap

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
        # What wraps stays under its own line, so that a tree keeps its shape.
        depth = min(len(line) - len(line.lstrip(" ")), console.width // 2)
        lines += indent(
            Text(line[:depth]), wrap(Text(line[depth:]), console.width - depth, fold=False)
        )
    console.print(Text("\n").join(lines), soft_wrap=True)
