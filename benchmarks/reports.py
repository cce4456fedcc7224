"""Scores `llmcalc check`: slips caught, false alarms, coverage, speed, and claims about data.

    python -m benchmarks.reports DATA [--verbose]
    python -m benchmarks.reports DATA --only claims [--model local] [--claims 1-40]

DATA holds `report-cases.jsonl`. Each line has a report's `markdown`, and a `slip` that is null or
gives the `line`, `column` and `written` text of one seeded error. `claims.jsonl`, beside this file,
has model-written claims about the tables in DATA/business-questions, each with its true value.
"""

import argparse
import json
import random
import re
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path
from statistics import median
from typing import Any

import llmcalc
from llmcalc import CheckedFigure, CheckedReport, Settings
from llmcalc.audit.checker import asking, check_blocks
from llmcalc.audit.reading.files import blocks_of_text, read_report

Case = dict[str, Any]
_DIGITS = re.compile(r"\d(?:[\d,]*\d)?(?:\.\d+)?")
_REPLACED = 8  # confirmed figures of each report, for cells and for prose
_PAGES = 100


def is_caught(report: CheckedReport, line: int, text: str) -> bool:
    """A contradiction is of that figure, or names it in its working."""
    return any(
        other.line == line and (text in other.text or not text[0].isdigit())
        for figure in report.contradicted
        for other in (figure.stated, *figure.others)
    )


def slips(cases: list[Case], say: Callable[[str], None]) -> None:
    seeded, caught = Counter[str](), Counter[str]()
    for case in cases:
        slip = case["slip"]
        hit = is_caught(llmcalc.check(text=case["markdown"]), slip["line"], slip["written"])
        seeded[slip["family"]] += 1
        caught[slip["family"]] += hit
        if not hit:
            say(f"missed {case['id']}: {slip}")
    families = ", ".join(f"{name} {caught[name]}/{count}" for name, count in seeded.items())
    print(f"Seeded slips caught: {caught.total()} of {seeded.total()} ({families})")


def untouched(cases: list[Case]) -> None:
    counts, alarms = Counter[tuple[bool, bool]](), 0
    for case in cases:
        report = llmcalc.check(text=case["markdown"])
        counts.update((bool(f.stated.name), f.verdict == "confirmed") for f in report.figures)
        alarms += bool(report.contradicted)
        for figure in report.contradicted:
            print(f"  alarm in {case['id']}: {figure.context}\n    {figure.working}")
    print(f"Untouched reports with an alarm: {alarms} of {len(cases)}")
    for name, is_cell in (("Table cells", True), ("Figures in prose", False)):
        whole = counts[is_cell, True] + counts[is_cell, False]
        print(f"{name} confirmed: {_share(counts[is_cell, True], whole)}")


def replacements(cases: list[Case], say: Callable[[str], None], seed: int) -> None:
    chance, outcomes = random.Random(seed), Counter[str]()
    for case in cases:
        report = llmcalc.check(text=case["markdown"])
        for is_cell in (True, False) if not report.contradicted else ():
            confirmed = [
                (place, figure)
                for place, figure in enumerate(report.figures)
                if figure.verdict == "confirmed" and bool(figure.stated.name) == is_cell
            ]
            for place, figure in chance.sample(confirmed, min(len(confirmed), _REPLACED)):
                if not (text := _replaced(case["markdown"], report, figure, chance)):
                    continue
                after = llmcalc.check(text=text)
                if len(after.figures) != len(report.figures):  # it now reads as a year
                    outcomes["unchecked"] += 1
                    continue
                new = after.figures[place]
                caught = is_caught(after, new.line or 0, new.text)
                outcomes[outcome := "caught" if caught else new.verdict] += 1
                if not caught:
                    say(f"{outcome} {case['id']}: {figure.text} as {new.text}: {new.context}")
    for name, outcome in (("caught", "caught"), ("still confirmed", "confirmed")):
        print(f"A confirmed figure replaced, {name}: {_share(outcomes[outcome], outcomes.total())}")


def _replaced(
    text: str, report: CheckedReport, figure: CheckedFigure, chance: random.Random
) -> str:
    """With another value of the same decimals: from a third to three times it, and never equal."""
    digits = _DIGITS.search(figure.text)
    if not digits or not figure.line:
        return ""
    lines = text.split("\n")
    alone = re.compile(rf"(?<![\d.,]){re.escape(digits[0])}(?![.,]?\d)")
    places = list(alone.finditer(lines[figure.line - 1]))
    twins = [f for f in report.figures if f.line == figure.line and alone.search(f.text)]
    if len(places) != len(twins):
        return ""
    decimals = len(digits[0].partition(".")[2])
    units = other = int(re.sub(r"\D", "", digits[0]))
    while other == units:
        other = chance.randint(max(units // 3, 1), 3 * units + 3)
    written = f"{other / 10**decimals:{',' if ',' in digits[0] else ''}.{decimals}f}"
    line, (start, end) = lines[figure.line - 1], places[twins.index(figure)].span()
    lines[figure.line - 1] = line[:start] + written + line[end:]
    return "\n".join(lines)


def claims(folder: Path, model: str, chosen: slice) -> None:
    """Each claim is a report of its own, with one figure to settle."""
    lines = Path(__file__).with_name("claims.jsonl").read_text(encoding="utf-8").splitlines()
    outcomes, seconds = Counter[str](), []
    for table, cases in groupby(map(json.loads, lines[chosen]), lambda case: case["table"]):
        with asking([str(folder / table)], model, Settings(save=False), _ignore) as source:
            for case in cases:
                started = time.perf_counter()
                figure = check_blocks("", blocks_of_text(case["claim"]), source, _ignore).figures[0]
                seconds.append(time.perf_counter() - started)
                outcome = f"{'true' if case['is_true'] else 'false'} and {figure.verdict}"
                outcomes[outcome] += 1
                print(f"{outcome}, {seconds[-1]:.0f} s: {case['claim']!r} ({case['value']})")
                print(f"    {figure.working or figure.reason}", flush=True)
    right = outcomes["true and confirmed"] + outcomes["false and contradicted"]
    print(f"Settled rightly: {right} of {outcomes.total()}. {dict(outcomes)}")
    print(f"Median time: {median(seconds):.0f} s")


def _ignore(event: object) -> None:
    pass


def speed(cases: list[Case]) -> None:
    """The cases, one after another, as a PDF of 100 pages. LibreOffice prints it."""
    from llmcalc.audit.output.page import page_of

    with tempfile.TemporaryDirectory() as folder:
        text = "\n\n".join(f"# Part {n}\n\n{case['markdown']}" for n, case in enumerate(cases))
        blocks = llmcalc.check(text=text).blocks
        Path(folder, "all.html").write_text(page_of([CheckedReport("all", (), blocks)]))
        office = ["soffice", f"-env:UserInstallation=file://{folder}", "--headless"]
        pages = f'{{"PageRange":{{"type":"string","value":"1-{_PAGES}"}}}}'
        converting = ["--convert-to", f"pdf:writer_web_pdf_Export:{pages}", "all.html"]
        subprocess.run([*office, *converting], cwd=folder, check=True, capture_output=True)
        pdf = Path(folder, "all.pdf")
        report = llmcalc.check(pdf)
        whole = min(_times(lambda: llmcalc.check(pdf)))
        own = min(_times(lambda: read_report(pdf, Settings(save=False), _ignore)))
        plain = min(_times(lambda: subprocess.run(["pdftotext", "-layout", pdf], check=True)))
    print(
        f"{report.figures[-1].page} pages, {len(report.figures):,} figures: {whole:.2f} s. That is"
        f" {whole / own:.1f} times llmcalc's reading of them ({own:.2f} s), and"
        f" {whole / plain:.0f} times pdftotext's ({plain:.2f} s)"
    )


def _times(work: Callable[[], object]) -> Iterator[float]:
    for _ in range(3):
        started = time.perf_counter()
        work()
        yield time.perf_counter() - started


def _share(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,} ({part / max(whole, 1):.1%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=("slips", "untouched", "replacements", "speed", "claims"))
    parser.add_argument("--model", default="local")
    parser.add_argument("--claims", default="1-40")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--verbose", action="store_true", help="list each miss")
    options = parser.parse_args()
    if options.only == "claims":
        first, last = map(int, options.claims.split("-"))
        claims(options.data / "business-questions", options.model, slice(first - 1, last))
        return
    lines = (options.data / "report-cases.jsonl").read_text(encoding="utf-8").splitlines()
    cases = [json.loads(line) for line in lines]
    clean = [case for case in cases if not case["slip"]]
    say: Callable[[str], None] = print if options.verbose else lambda text: None
    parts = {
        "slips": lambda: slips([case for case in cases if case["slip"]], say),
        "untouched": lambda: untouched(clean),
        "replacements": lambda: replacements(clean, say, options.seed),
        "speed": lambda: speed(cases),
    }
    for name, part in parts.items():
        if options.only in (None, name):
            part()


if __name__ == "__main__":
    main()
