"""The numbers that the model may write, and what each one stands for.

A small model drops digits and does sums in its head. It has little room for either when the
numbers it can write are the user's, the tools' results and a few constants.
"""

import json
import re
from collections.abc import Iterable, Iterator
from decimal import ROUND_HALF_UP, Decimal, localcontext

from llmcalc.core.months import SHORT_MONTHS
from llmcalc.core.scales import SCALES, SMALL_NUMBERS
from llmcalc.core.transcript import ResultValue

# A number with its digit groups, or an ISO date; never the digits in a name such as r1.
NUMBER = r"(?<![\w.])(?:\d{4}-\d\d-\d\d|(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?)"
YEAR = r"\b(?:19|20)\d\d\b"

_CONSTANTS = (*range(13), 24, 30, 52, 60, 100, 180, 360, 365, 1000, 3600, 0.25, 0.5, 0.75, 1.5)
_TOO_COMMON_TO_BE_RESULTS = ("0", "1", "2", "100")
_LONGEST_SHOWN = 24
_PLACES = 4
_TEXT_READ = 2000

_SCALES = {"k": 10**3} | {word: 10**power for word, power in SCALES.items()}
_WORD = rf"\b(?:{'|'.join([*SMALL_NUMBERS, *_SCALES])})\b"
_QUANTITY = re.compile(
    rf"(?P<amount>{NUMBER}|{_WORD})(?P<rest>(?:k\b|[ -](?:and )?{_WORD})*)"
    r"(?P<percent> ?%| per ?cent)?"
)
_MONTH = rf"(?:{'|'.join(SHORT_MONTHS)})[a-z]*"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE = re.compile(rf"(?i)\b(?:(?:{_MONTH} {_DAY},?|{_DAY} {_MONTH}) \d{{4}}|\d{{4}}-\d\d-\d\d)\b")


class Numbers:
    """Add the oldest first: where two are spelled alike, the later one is meant."""

    def __init__(self) -> None:
        self._given = {str(constant) for constant in _CONSTANTS}
        self._derived: dict[str, str] = {}  # "1.15" is "(1 + 0.15)"
        self._results: dict[str, ResultValue] = {}
        self._question: set[str] = set()
        self.names: set[str] = set()  # of results: "r1"

    @property
    def spellings(self) -> set[str]:
        return self._given | self._derived.keys() | self._results.keys()

    @property
    def in_question(self) -> bool:
        return bool(self._question)

    def add_text(self, text: str) -> set[str]:
        found = set(re.findall(NUMBER, text)) | set(re.findall(r"(?<![\d.,])\d+(?![.,]?\d)", text))
        found |= set(re.findall(r"\d*\.?\d+", re.sub(NUMBER, "", text)))
        for amount, is_percent in _quantities(text):
            found.add(_plain(amount))
            if is_percent:
                found.add(_plain(amount / 100))
                self._derived |= _changes_by(amount)
        self._given |= found
        return found

    def add_question(self, text: str) -> None:
        """Its numbers mean themselves, even where a result happens to be equal."""
        self._question = self.add_text(text)
        for spelling in self._given & self._results.keys():
            del self._results[spelling]

    def add_results(self, values: Iterable[ResultValue]) -> None:
        for value in values:
            self.names.update(filter(None, [value.result]))
            spelling = _rounded(value)
            if spelling is None:
                self.add_text(value.text[:_TEXT_READ])
            elif spelling not in (*self._question, *_TOO_COMMON_TO_BE_RESULTS):
                self._results[spelling.removeprefix("-")] = value

    def for_reader(self, written: str) -> str:
        """With rounded results marked, and the sum behind a number made from a percentage."""
        return re.sub(NUMBER, lambda number: self._marked(number[0]), written)

    def for_calculator(self, written: str) -> str:
        """With results by name, so that they keep the digits that the model was not shown."""
        for spelling, value in self._results.items():
            if value.unit:  # the name stands for the unit too
                pattern = rf"(?<![\w.]){re.escape(f'{spelling} {value.unit}')}(?!\w)"
                written = re.sub(pattern, _name_of(value), written)
        return re.sub(NUMBER, lambda number: self._named(number[0]), written)

    def for_function(self, spelling: str) -> str:
        """A number as a JSON argument. Tools take a result's name in place of its digits."""
        sign, digits = "-" * spelling.startswith("-"), spelling.removeprefix("-").replace(",", "")
        value = self._results.get(digits)
        if value and not value.unit and str(value.number).startswith("-") == bool(sign):
            return json.dumps(value.name)
        return sign + _plain(Decimal(digits))

    def _named(self, spelling: str) -> str:
        value = self._results.get(spelling)
        if value and not (value.unit and spelling in self._given):  # a bare 12 is not 12 hours
            return _name_of(value)
        return self._explained(spelling)

    def _marked(self, spelling: str) -> str:
        value = self._results.get(spelling)
        if value and "." in spelling and abs(_decimal(str(value.number))) != Decimal(spelling):
            return f"≈{spelling}"
        return self._explained(spelling)

    def _explained(self, spelling: str) -> str:
        if spelling in self._given or spelling in self._results:
            return spelling
        return self._derived.get(spelling, spelling)


def dates_spanned(question: str) -> list[str]:
    """The two dates of a question that asks for the time between them; otherwise none."""
    dates = _DATE.findall(question)
    asks = re.search(r"(?i)^\W*(how many )?(days|weeks|months|years)\b|\bhow long\b", question)
    return (
        dates if asks and len(dates) == 2 and not re.search(r"\d", _DATE.sub("", question)) else []
    )


def left_out(question: str, working: str) -> list[str]:
    """The amounts in a question that the working does not use in any spelling."""
    used = Numbers().add_text(working)
    missing = []
    for match in _QUANTITY.finditer(question.lower()):
        spellings = Numbers().add_text(match[0])
        for amount, is_percent in _quantities(match[0]):
            spellings |= _changes_by(amount).keys() if is_percent else set()
        if "1" not in spellings and not spellings & used:
            missing.append(match[0])
    return missing


def shown(value: ResultValue) -> str:
    """A result as the model sees it: short, since every digit is a token to read and copy."""
    spelling = _rounded(value)
    if spelling is None:
        return value.text
    return f"{spelling} {value.unit}" if value.unit and spelling != value.name else spelling


def _name_of(value: ResultValue) -> str:
    """For a result's digits. The model writes the sign itself."""
    return f"abs({value.name})" if str(value.number).startswith("-") else value.name


def _rounded(value: ResultValue) -> str | None:
    if value.number is None or not re.fullmatch(r"-?[\d.]+(/\d+|[eE][-+]?\d+)?", value.number):
        return value.number
    number = _decimal(value.number)
    if abs(number.adjusted()) >= _LONGEST_SHOWN:
        return value.name
    places = max(_PLACES, _PLACES - 1 - number.adjusted())
    with localcontext(rounding=ROUND_HALF_UP):  # as the calculator and tracing round
        rounded = f"{number:.{places}f}"
    # 11.99999 keeps its zeros, or every later 12 would stand for it.
    return _plain(number) if Decimal(rounded) == number else rounded


def _decimal(number: str) -> Decimal:
    numerator, _, denominator = number.partition("/")
    return Decimal(numerator) / Decimal(denominator) if denominator else Decimal(numerator)


def _plain(number: Decimal) -> str:
    text = f"{number:f}"
    return text.rstrip("0").removesuffix(".") if "." in text else text


def _quantities(text: str) -> Iterator[tuple[Decimal, bool]]:
    """Each amount, however it is written ("1,200", "2.5 million", "forty-two percent")."""
    for match in _QUANTITY.finditer(text.lower()):
        if "-" in match["amount"]:
            continue
        total = group = Decimal(0)
        for word in (match["amount"], *re.findall(r"(?!and)\b[a-z]+", match["rest"])):
            if word == "hundred":
                group = (group or Decimal(1)) * 100
            elif word in _SCALES:
                total, group = total + (group or 1) * _SCALES[word], Decimal(0)
            else:
                part = Decimal(SMALL_NUMBERS.get(word, word.replace(",", "")))
                group += part
                yield part, False
        yield total + group, bool(match["percent"])


def _changes_by(percent: Decimal) -> dict[str, str]:
    changes = {}
    for whole, part in ((1, percent / 100), (100, percent)):
        changes[_plain(whole + part)] = f"({whole} + {_plain(part)})"
        if part < whole:
            changes[_plain(whole - part)] = f"({whole} - {_plain(part)})"
    return changes
