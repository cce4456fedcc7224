"""Reads a column of numbers: which decimal mark, which type, and what stands around the digits."""

import re
from collections.abc import Callable
from dataclasses import replace

from llmcalc.core.currencies import WITHOUT_CENTS, codes_of
from llmcalc.core.kinds import Kind
from llmcalc.core.sides import CREDITS, CRORE, DEBITS, is_rupees
from llmcalc.tables.columns.heading_words import BALANCE, COUNT, ITEM_NUMBER, MONEY, VERSION, says
from llmcalc.tables.columns.number_patterns import MINOR_UNITS, MINUS, Number
from llmcalc.tables.columns.plan import ColumnPlan, as_mixed_text, as_text, examples, unmarked
from llmcalc.tables.columns.profile import Profile, Shape, cells_in, shape_key
from llmcalc.tables.layout.grid import STORED_NUMBER
from llmcalc.tables.names import literal, literals

Numbers = dict[Shape, Number]

_EXACT_DIGITS = 38
_MARK_NAMES = {".": "point", ",": "comma"}
_OTHER_MARK = {".": ",", ",": "."}
_ROUNDED_ID = re.compile(r"[1-9][.,][0-9]{3,5}E\+[12][0-9]")
_CODE = re.compile(r"(?=.*[0-9])[A-Za-z0-9_/-]+")


def proven_marks(profile: Profile) -> dict[str, int]:
    """For each decimal mark, the count of cells that make sense with it alone."""
    counts = {
        mark: cells_in({s: n for s, n in profile.numbers.items() if n.marks == mark and not n.unit})
        for mark in ".,"
    }
    return {mark: count for mark, count in counts.items() if count}


def read_numbers(
    profile: Profile, header: str, chosen: str, elsewhere: set[str], separator: str
) -> ColumnPlan:
    """`chosen` is the user's decimal mark or "auto"; `elsewhere`, those that other columns use."""
    numbers = _without_odd_letters(profile, header)
    if not numbers and all(number.may_be_code for number in profile.numbers.values()):
        return as_text(profile)
    if numbers and says(header, VERSION) and (example := _version(numbers)):
        return as_outline_numbers(profile, example)
    if numbers and (reason := _why_codes(profile, numbers)):
        plan = as_text(profile)
        plan.note(f"kept as text, {reason[0]}", reason[1])
        plan.pattern = None if profile.errors else ""
        return plan
    if 4 * cells_in(numbers) < 3 * profile.filled:
        return as_mixed_text(profile, header)

    mark, sure = (chosen, True) if chosen != "auto" else decimal_mark(numbers, elsewhere, separator)
    if mark and not sure and says(header, f"(?:{COUNT})$") and separator == ",":
        sure = all(
            mark in number.marks and not number.parts(mark)[1] for number in numbers.values()
        )
    doubtful = _example(numbers, lambda number: number.ambiguous) if not sure else ""
    fix = "--decimal-mark . or --decimal-mark , settles it"
    if not mark:
        plan = as_text(profile)
        question = "ambiguous, so kept as text: the point may mark decimals or thousands"
        plan.note(f"{question}; {fix}", doubtful, warning=True)
        return plan

    # A cell that can be read in one way only is read so, even if most have the other mark.
    numbers = _with_hundredths(
        {shape: n for shape, n in numbers.items() if mark in n.marks or chosen == "auto"}
    )
    if not numbers:
        plan = as_text(profile)
        example = next(iter(profile.numbers)).example
        plan.note(f"kept as text, as it does not fit --decimal-mark {mark}", example, warning=True)
        return plan
    plan = _converted(profile, numbers, mark)
    if doubtful:
        guess = f"ambiguous: read with a {_MARK_NAMES[mark]} as the decimal mark, which is a guess"
        plan.note(f"{guess}; {fix}", doubtful, warning=True)
        plan.pattern = None
    if says(header, f"{VERSION}|{ITEM_NUMBER}") and any("." in n.digits for n in numbers.values()):
        plan.pattern = None  # a later cell may show that they are versions
    _describe(plan, profile, numbers, mark)
    strays = [shape for shape in profile.numbers if shape not in numbers]
    strays += profile.others + profile.dates
    plan.account_for_rest(profile, cells_in(numbers), examples(strays), "a number")
    return plan


def as_outline_numbers(profile: Profile, example: str) -> ColumnPlan:
    plan = as_text(profile)
    text = "kept as text, as .1 and .10 differ; string_split({name}, '.')::INT[] sorts them"
    plan.note(text, example)
    return plan


def _with_hundredths(numbers: Numbers) -> Numbers:
    """Pence beside pounds are converted, if the column has no other currency."""
    minor = {number.symbol for number in numbers.values()} & MINOR_UNITS.keys()
    major = {number.symbol for number in numbers.values()} - minor
    codes = {codes_of(MINOR_UNITS.get(symbol, symbol))[0] for symbol in minor | major}
    if not (minor and major and len(codes) == 1):
        return numbers
    return {shape: replace(n, in_hundredths=n.symbol in minor) for shape, n in numbers.items()}


def _without_odd_letters(profile: Profile, header: str) -> Numbers:
    """The numbers whose letters, if they have any, are a currency, a side or the column's unit."""
    numbers = profile.numbers
    shown = {number.symbol for number in numbers.values() if not number.may_be_code}
    if not shown - {"", "%"} and not says(header, f"{MONEY}|{BALANCE}"):
        numbers = {shape: number for shape, number in numbers.items() if not number.may_be_code}
    signs = {number.sign for number in numbers.values()}
    if signs <= {"C", "-", "+"} or signs <= {"H"} or signs <= {"S"}:  # 36.50 C is no credit
        numbers = {
            shape: replace(n, sign="", unit=n.sign) if n.sign.isalpha() else n
            for shape, n in numbers.items()
        }
    # A word after the digits is a unit only if every cell has that same word.
    if len({number.unit for number in numbers.values()}) == 1 and (
        cells_in(numbers) == profile.filled
    ):
        return numbers
    return {shape: number for shape, number in numbers.items() if not number.unit}


def _version(numbers: Numbers) -> str:
    """An example, if the digits after the point vary in length, as those of 1.2 and 1.10 do."""
    if any(number.decimals is None for number in numbers.values()):
        return ""
    dotted = {len(n.decimals): n.digits for n in numbers.values() if n.decimals}
    return dotted[max(dotted)] if len(dotted) > 1 else ""


def _why_codes(profile: Profile, numbers: Numbers) -> tuple[str, str] | None:
    """Why a column of digits holds identifiers rather than amounts, with an example."""
    if not all(n.digits.replace(" ", "").isdigit() and not n.symbol for n in numbers.values()):
        return None
    if example := _example(numbers, lambda number: number.padded):
        return "to keep its leading zeros", example
    if example := _example(numbers, lambda number: len(number.digits) > _EXACT_DIGITS):
        return "to keep every digit", example
    lettered = [shape.example for shape in numbers if re.fullmatch("[0-9]+E[0-9]+", shape.example)]
    if lettered and len({len(shape.example) for shape in numbers}) == 1:
        return "as it looks like codes, some with letters", lettered[0]
    if all(n.sign == "+" and len(n.digits) >= 10 for n in numbers.values()):
        return "as it looks like phone numbers", next(iter(numbers)).example
    codes = [shape for shape in profile.others if _CODE.fullmatch(shape.example)]
    if codes and len({len(number.digits) for number in numbers.values()}) == 1:
        return "as it looks like codes, some with letters", codes[0].example
    return None


def decimal_mark(numbers: Numbers, elsewhere: set[str], separator: str) -> tuple[str, bool]:
    """The column's decimal mark ("" if there is no telling), and whether that is sure."""
    proven = {m: cells_in({s: n for s, n in numbers.items() if n.marks == m}) for m in ".,"}
    if any(proven.values()):
        return max(proven, key=proven.__getitem__), not all(proven.values())
    doubtful = [number.digits for number in numbers.values() if number.ambiguous]
    if not doubtful:
        return ".", True
    seen = "." if "." in doubtful[0] else ","
    if all(codes_of(number.symbol)[0] in WITHOUT_CENTS for number in numbers.values()):
        return _OTHER_MARK[seen], True
    # 733 beside 2.590: decimals would be 733.000, or 2.59. Amounts of money have no third place.
    bare = [n for n in numbers.values() if n.digits.isdigit() and not n.stored]
    grouped = bool(bare) and all(len(number.digits) <= 3 for number in bare)
    grouped = grouped or all(number.symbol not in ("", "%") for number in numbers.values())
    if seen == "," and not elsewhere and any(shape.example.endswith("€") for shape in numbers):
        grouped = False  # where € follows the amount, 1,659 € is more often a price of fuel
    if len(elsewhere) == 1:
        [mark] = elsewhere
        return mark, not (grouped and mark == seen)
    usual = "," if separator == ";" else "."
    if grouped:
        return usual, usual != seen
    return ("", False) if (usual, seen) == (",", ".") else (usual, False)


def _converted(profile: Profile, numbers: Numbers, mark: str) -> ColumnPlan:
    cell = profile.column
    sizes = [number.size(mark) for number in numbers.values()]
    whole, scale = max(size[0] for size in sizes), max(size[1] for size in sizes)
    if whole + scale > _EXACT_DIGITS:
        kind = "DOUBLE"
    elif scale:
        kind = f"DECIMAL({_EXACT_DIGITS},{scale})"
    else:
        kind = "BIGINT" if whole <= 18 else "HUGEINT"

    plain = all(re.fullmatch(r"-?[0-9]*\.?[0-9]+", shape.example) for shape in numbers)
    plain = plain and (mark == "." or not any("." in shape.example for shape in numbers))
    odd = {shape: number for shape, number in numbers.items() if mark not in number.marks}
    text = cell if plain and not odd else _plain_digits(cell, numbers, mark)
    if odd:
        is_odd = f"{shape_key(cell)} IN ({literals(shape.key for shape in odd)})"
        text = f"if({is_odd}, {_plain_digits(cell, odd, _OTHER_MARK[mark])}, {text})"
    if cells_in(numbers) < profile.filled or profile.errors:
        keys = literals(shape.key for shape in numbers)
        text = f"CASE WHEN {shape_key(cell)} IN ({keys}) THEN {text} END"
    elif profile.missing:
        text = f"CASE WHEN {cell} NOT IN ({literals(examples(profile.missing))}) THEN {text} END"
    plan = ColumnPlan(f"CAST({text} AS {kind})")
    if kind == "DOUBLE":
        plan.note(f"needs more than {_EXACT_DIGITS} digits, so it is held approximately")
    elif plain and text == cell and whole <= 18 and scale <= 20:
        fraction = rf"(\.[0-9]{{1,{scale}}})?" if scale else ""
        plan.pattern = rf"-?(0|[1-9][0-9]{{0,17}}){fraction}"
    return plan


def _plain_digits(cell: str, numbers: Numbers, mark: str) -> str:
    """SQL that rewrites a cell as digits, a point and an exponent, which a cast reads exactly."""
    forms = numbers.values()
    text = cell
    for affix in sorted({n.symbol or n.unit for n in forms} - {""}, key=len, reverse=True):
        text = f"replace({text}, {literal(affix)}, '')"
    is_negative_side = "false"
    if sides := _negative_sides(numbers):
        marked = f"(?i)(^|[^a-z])({'|'.join(sides)})([^a-z$]|$)"
        is_negative_side = f"regexp_matches({text}, {literal(marked)})"
    if any(number.sign in DEBITS + CREDITS for number in forms):  # the point of "Dr.5.00"
        text = f"regexp_replace({text}, '([A-Za-z])[.]', '\\1')"
    body = literal("[.,]?[0-9][0-9.,'’ ]*([eE][-+]?[0-9]+)?")
    text = f"regexp_extract({text}, {body})"
    for grouping in (_OTHER_MARK[mark], "'", "’", " "):
        if any(grouping in shape.example for shape in numbers):
            text = f"replace({text}, {literal(grouping)}, '')"
    if mark == ",":
        text = f"replace({text}, ',', '.')"
    if any(number.sign not in ("", "+") for number in forms):
        negative = literal(f"^[^0-9]*[{MINUS}(]|[^-.,]-$")
        text = f"if(regexp_matches({cell}, {negative}) OR {is_negative_side}, '-', '') || {text}"
    if hundredths := {n.symbol for n in forms if n.symbol == "%" or n.in_hundredths}:
        text = f"{text} || if(regexp_matches({cell}, '{'|'.join(sorted(hundredths))}'), 'e-2', '')"
    if any(number.stored for number in forms):
        stored = f"split_part({unmarked(cell)}, ' ', 1)"  # a currency or a side may follow
        stored = f"if({is_negative_side}, '-', '') || {stored}"
        text = f"if(prefix({cell}, {literal(STORED_NUMBER)}), {stored}, {text})"
    return text


def _negative_sides(numbers: Numbers) -> list[str]:
    """A bank marks money out DR. A card statement marks only the refunds, CR."""
    signs = {number.sign for number in numbers.values()}
    debits = [side for side in DEBITS if side in signs]
    return debits or [side for side in CREDITS if side in signs and "" in signs]


def _describe(plan: ColumnPlan, profile: Profile, numbers: Numbers, mark: str) -> None:
    habits: dict[str, Callable[[Number], object]] = {
        "a decimal comma": lambda n: n.read_with(mark) == "," and n.parts(mark)[1],
        "the other decimal mark in some cells": lambda n: mark not in n.marks,
        "hundredths converted": lambda n: n.in_hundredths,
        "thousands marks": lambda n: not re.fullmatch("[0-9]*", n.parts(mark)[0]),
        "brackets for negatives": lambda n: n.sign == "(",
        "a minus after negatives": lambda n: n.sign == ">",
    }
    found = {habit: _example(numbers, test) for habit, test in habits.items()}
    if found := {habit: example for habit, example in found.items() if example}:
        text = f"read as numbers with {' and '.join(found)}"
        unproven = all(len(number.marks) == 2 for number in numbers.values())
        if unproven and not plan.remarks and _example(numbers, lambda n: n.ambiguous):
            text += "; --decimal-mark changes that"
        plan.note(text, *dict.fromkeys(found.values()))

    if example := _example(numbers, lambda number: number.sign in DEBITS + CREDITS):
        negative = _negative_sides(numbers)
        example = _example(numbers, lambda number: number.sign in negative) or example
        sides = " or ".join(negative)
        text = f"amounts marked {sides} read as negative" if sides else "CR read as positive"
        in_rupees = any(is_rupees(n.symbol) for n in numbers.values())
        may_be_crore = in_rupees and sides in ("", CRORE)
        if may_be_crore:
            text += "; if Cr stands for crore, these amounts are wrong"
        plan.note(text, example, warning=may_be_crore)
        has_both = all(any(n.sign in side for n in numbers.values()) for side in (DEBITS, CREDITS))
        unmarked_amount = _example(numbers, lambda n: not n.sign and n.digits.strip("0.,"))
        if has_both and unmarked_amount:
            text = "some amounts are marked neither debit nor credit, and were read as credits"
            plan.note(text, unmarked_amount, warning=True)
    rounded = [shape.example for shape in numbers if _ROUNDED_ID.fullmatch(shape.example)]
    if rounded and not any(number.size(mark)[1] for number in numbers.values()):
        text = "a spreadsheet seems to have rounded these, so their last digits are lost"
        plan.note(text, rounded[0], warning=True)

    whole = [number for number in numbers.values() if not number.in_hundredths]
    affixes = sorted({number.symbol or number.unit for number in whole})
    named = [affix for affix in affixes if affix]
    if len({currency_of(affix) for affix in named}) == 1:  # kr and Kr., or € and EUR
        del named[1:]
    if "%" in named:
        plan.note("percentages read as fractions, that is, divided by a hundred")
    if len(named) > 1 or affixes == ["", "%"]:
        longest_first = "|".join(map(re.escape, sorted(named, key=len, reverse=True)))
        sign = f"regexp_extract({profile.column}, {literal(longest_first)})"
        plan.companions["unit"] = f"nullif({sign}, '')"
        mixed = " and ".join(affix or "plain numbers" for affix in affixes)
        plan.note(
            f"mixes {mixed}, which may not be added up; the column {{name}}_unit tells them apart",
            warning=True,
        )
    elif named == ["%"]:
        plan.kind = Kind.RATIO
    elif named:
        is_money = any(number.symbol for number in numbers.values())
        plan.kind, plan.unit = Kind.MONEY if is_money else Kind.QUANTITY, named[0]
        plan.note(f"read as numbers, in {named[0]}")


def currency_of(affix: str) -> tuple[str, ...]:
    """Equal for two spellings of one currency. GBp is not a spelling of GBP."""
    return (MINOR_UNITS[affix], "hundredths") if affix in MINOR_UNITS else codes_of(affix)


def _example(numbers: Numbers, test: Callable[[Number], object]) -> str:
    return next((shape.example for shape, number in numbers.items() if test(number)), "")
