"""Hold a real chat in a pseudo-terminal, and draw the screen as docs/session.svg.

    python scripts/screenshot.py [options of llmcalc chat]

It needs the `test` extra. With no options it uses the default model, which must be ready to run.
"""

import random
import sys
from contextlib import chdir
from html import escape
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from tests.ui.terminal import Terminal  # noqa: E402

PROMPTS = (
    "what's 20598162 times 83106206?",
    "A jacket costs $68 after 15% off. What was the full price?",
    "/load sales.csv",
    "top 3 customers by revenue",
)
COLUMNS = 80
CELL_WIDTH, CELL_HEIGHT, MARGIN = 8.4, 17, 20
BACKGROUND, FOREGROUND = "#1c1f26", "#dfe2e8"
COLOURS = {"cyan": "#6cc7d9", "red": "#f08080", "magenta": "#d49ae6"}
# Box lines are drawn, since in many fonts they don't meet. Each is a path from the cell's centre.
LEFT, RIGHT = f"h{-CELL_WIDTH / 2}", f"h{CELL_WIDTH / 2}"
UP, DOWN = f"v{-CELL_HEIGHT / 2}", f"v{CELL_HEIGHT / 2}"
STROKES = {
    "─": (LEFT, RIGHT),
    "│": (UP, DOWN),
    "╭": (RIGHT, DOWN),
    "╮": (LEFT, DOWN),
    "╰": (RIGHT, UP),
    "╯": (LEFT, UP),
}


def write_sales(path):
    chance = random.Random(1)
    customers = ["Alder", "Birch", "Cedar", "Hazel", "Larch", "Maple", "Rowan"]
    rows = (f"{chance.choice(customers)},{chance.uniform(5, 2000):.2f}\n" for _ in range(50_000))
    path.write_text("Customer,Revenue\n" + "".join(rows))


def hold_chat(options):
    with Terminal("chat", "--no-save", *options, columns=COLUMNS, rows=120, patience=900) as chat:
        for prompt in PROMPTS:
            chat.enter(prompt)
        chat.wait_until(lambda: "tokens" in chat.text.splitlines()[-1])
        print(chat.text)
        return squeezed(chat.lines)


def squeezed(lines):
    """Without the empty rows above the toolbar."""
    groups = groupby(lines, key=lambda line: any(cell.data.strip() for cell in line))
    return [line for has_text, group in groups for line in (group if has_text else [[]])]


def drawing(lines):
    width, height = COLUMNS * CELL_WIDTH + 2 * MARGIN, len(lines) * CELL_HEIGHT + 2 * MARGIN
    strokes = "".join(
        f"M{MARGIN + (x + 0.5) * CELL_WIDTH:.1f} {MARGIN + (y + 0.5) * CELL_HEIGHT}{stroke}"
        for y, line in enumerate(lines)
        for x, cell in enumerate(line)
        for stroke in STROKES.get(cell.data, ())
    )
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height}" '
            f'viewBox="0 0 {width:.0f} {height}" xml:space="preserve" font-size="14" '
            'font-family="ui-monospace, Menlo, Consolas, DejaVu Sans Mono, monospace">',
            "<style>text { white-space: pre }</style>",
            "<title>A chat in llmcalc</title>",
            f'<rect width="100%" height="100%" rx="8" fill="{BACKGROUND}"/>',
            f'<path d="{strokes}" stroke="#59606e" fill="none"/>',
            *(text for y, line in enumerate(lines) for text in texts(line, y)),
            "</svg>\n",
        ]
    )


def texts(line, y):
    """One element for each run of cells in the same style."""
    for style, run in groupby(enumerate(line), key=lambda pair: style_of(pair[1])):
        run = list(run)
        text = "".join(cell.data for _, cell in run).rstrip()
        if style and text:
            yield (
                f'<text x="{MARGIN + run[0][0] * CELL_WIDTH:.1f}" '
                f'y="{MARGIN + y * CELL_HEIGHT + 13}" '
                f'textLength="{len(text) * CELL_WIDTH:.1f}" {style}>{escape(text)}</text>'
            )


def style_of(cell):
    if cell.data in STROKES:
        return None
    bold = ' font-weight="bold"' if cell.bold else ""
    faint = ' opacity="0.6"' if cell.blink else ""
    return f'fill="{COLOURS.get(cell.fg, FOREGROUND)}"{bold}{faint}'


def main():
    with TemporaryDirectory() as folder, chdir(folder):
        write_sales(Path("sales.csv"))
        lines = hold_chat(sys.argv[1:])
    (ROOT / "docs" / "session.svg").write_text(drawing(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
