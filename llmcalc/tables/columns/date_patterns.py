"""The ways in which people write a date in a cell. No other module has patterns for one."""

import re

from llmcalc.core.months import MONTH_NUMBERS, WEEKDAY_SPELLINGS

_MONTH = rf"(?P<month>{'|'.join(MONTH_NUMBERS)})"
_WEEKDAY = rf"(?:(?:{'|'.join(WEEKDAY_SPELLINGS)})[.,]? )"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_TIME = (
    r"(?:(?P<gap>T|,? )\d\d?:\d\d(?P<seconds>:\d\d(?P<fraction>\.\d{1,9})?)?"
    r"(?P<half> ?[ap]m)?(?P<zone> ?(?:Z|UTC|GMT|[-+]\d\d(?::?\d\d)?))?)?"
)
# {first} and {second} are the day and the month, in the order that the column turns out to have.
_FORMS = {
    r"\d{4}(?P<a>[-/.])\d\d?(?P=a)\d\d?": "%Y{a}%m{a}%d",
    r"\d{4}年\d\d?月\d\d?日": "%Y年%m月%d日",
    rf"\d\d?(?P<a>[-/])\d\d?(?P=a){_YEAR}": "{first}{a}{second}{a}{year}",
    r"\d\d?(?P<a>\. ?)\d\d?(?P=a)(?P<year>\d{4})": "{first}{a}{second}{a}{year}",
    r"\d\d\.\d\d\.(?P<year>\d\d)": "{first}.{second}.{year}",
    rf"\d\d?(?P<a>(?:st|nd|rd|th|\.)? |[-/]?){_MONTH}(?P<b>[.,]? |[-/]?){_YEAR}": (
        "%d{a}{month}{b}{year}"
    ),
    rf"{_MONTH}(?P<a>\.? |-)\d\d?(?P<b>(?:st|nd|rd|th)?,? |-){_YEAR}": "{month}{a}%d{b}{year}",
}
_PATTERNS = {re.compile(f"{form}{_TIME}", re.I | re.A): layout for form, layout in _FORMS.items()}
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?(?i:[ap]m))?"
_ZONE_NAME = rf"({_CLOCK}) ((?:[A-Z]{{1,4}}T|UTC|MES?Z|MSK)|[A-Z][a-z]+/[A-Za-z_/]+)$"
# Other spellings, each with how to make it one of the forms above. They are applied in this order,
# by both Python and DuckDB.
_RESPELLINGS = {
    r"  +": " ",
    rf"(?i)^{_WEEKDAY}": "",
    r"(?i)sept\b": "Sep",
    r"(?i)(\d) ?([ap])\. ?m\.": r"\1 \2m",
    r"(:\d\d) (?:Uhr|hrs)$": r"\1",
    r"(:\d\d:\d\d),(\d)": r"\1.\2",
    r"^(\S+[-/.]\d{2,4}[ T]\d\d?)\.(\d\d)\.(\d\d)": r"\1:\2:\3",
    r"^(\d{4})(\d\d)(\d\d)[;, ]+(\d\d):?(\d\d):?(\d\d)\b": r"\1-\2-\3 \4:\5:\6",
    rf"^([A-Za-z]{{3}} \d\d?) ({_CLOCK}(?: \S+)?) (\d{{4}})$": r"\1 \3 \2",  # as `date` prints
    rf"^({_CLOCK}),? (?:on |- )?(\w+[-/., ]+\w+[-/., ]+\d+)$": r"\2 \1",
    r"(\d)(?:; ?|[_,]|,? (?:at|um|[-@|]) )(\d\d?:\d\d)": r"\1 \2",
    r"(/\d{4}):(\d\d:)": r"\1 \2",  # as web servers log it
    r"(:.*[-+]\d\d:?\d\d) ?(?:\([A-Za-z ]+\)|\[[\w/]+\]|[A-Z]{3,4})$": r"\1",
    r"(:.*)(?:GMT|UTC)([-+]\d)": r"\1\2",
    r" \+(\d(?::\d\d)?)$": r" +0\1",
    r" -(\d(?::\d\d)?)$": r" -0\1",
    _ZONE_NAME: r"\1",
}
_LONGEST_DATE = 90
_ORDERS = {"dmy": ("%d", "%m"), "mdy": ("%m", "%d")}

# Dates without separators, each with how to spell it as one of the forms above.
_DAY = r"0[1-9]|[12]\d|3[01]"
YEAR_FIRST = rf"((?:1[89]|2[01])\d\d|9999)(0[1-9]|1[0-2])({_DAY})"
YEAR_LAST = rf"({_DAY}|[1-9])({_DAY})((?:19|20)\d\d)"  # a spreadsheet drops the leading zero
COMPACT_FORMS = {
    YEAR_FIRST: r"\1-\2-\3",
    rf"{YEAR_FIRST}T?([01]\d|2[0-3])([0-5]\d)([0-5]\d)": r"\1-\2-\3 \4:\5:\6",
    YEAR_LAST: r"\1/\2/\3",
}
# 2020, 2020 Q1, 2020-03, Q1 2020, Mar-2020, Mar-20.
_PERIOD = re.compile(r"(?:1[89]|20)\d\d(?:\D.{0,7})?|\w{1,9}[-/. ](?:19|20)\d\d|[A-Za-z]{3}-\d\d")


def date_format(text: str, order: str = "dmy") -> str | None:
    """The strptime format that `text` matches. The date may still be invalid, as 31/02 is."""
    if not 5 < len(text) < _LONGEST_DATE or not re.search(r"\d\D+\d", text):
        return None
    text = _respelled(text)[0]
    for pattern, layout in _PATTERNS.items():
        if match := pattern.fullmatch(text):
            parts = match.groupdict("")
            first, second = _ORDERS[order]
            fields = {
                "first": first,
                "second": second,
                "year": "%y" if len(parts.get("year", "")) == 2 else "%Y",
                "month": "%b" if len(parts.get("month", "")) == 3 else "%B",
            }
            return layout.format_map(parts | fields) + _time_format(parts)
    return None


def is_year(cell: str) -> bool:
    return bool(re.fullmatch(r"(19|20)\d\d", cell))


def is_period(cell: str) -> bool:
    return bool(_PERIOD.fullmatch(cell) or date_format(cell))


def parsable(cell: str, examples: list[str]) -> str:
    """SQL that respells a cell for strptime, in the ways that `examples` need."""
    needed = {pattern for example in examples for pattern in _respelled(example)[1]}
    for pattern, spelling in _RESPELLINGS.items():
        if pattern in needed:
            cell = f"regexp_replace({cell}, '{pattern}', '{spelling}', 'g')"
    return cell


def zone_name(text: str) -> str:
    """The name after a time that has no offset, such as PST. Such names are not unique."""
    found = re.search(rf"{_ZONE_NAME[:-1]}(?: \d{{4}})?$", text)
    return found[2] if found else ""


def _respelled(text: str) -> tuple[str, list[str]]:
    """The text in one of the forms, and the patterns that made it so."""
    used = []
    for pattern, spelling in _RESPELLINGS.items():
        text, count = re.subn(pattern, spelling, text)
        if count:
            used.append(pattern)
    return text, used


def _time_format(parts: dict[str, str]) -> str:
    if not parts["gap"]:
        return ""
    text = parts["gap"] + ("%I:%M" if parts["half"] else "%H:%M")
    if parts["seconds"]:
        text += ":%S"
    if parts["fraction"]:
        text += ".%f" if len(parts["fraction"]) <= 7 else ".%n"
    return text + re.sub("(?i)[ap]m", "%p", parts["half"]) + re.sub("[-+].*", "%z", parts["zone"])
