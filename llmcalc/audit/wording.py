"""What a label or a sentence is about: its words, its period and its scale."""

import calendar
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from llmcalc.core.currencies import COMMON_CODES, CURRENCY_SIGNS
from llmcalc.figures.mention import Mention
from llmcalc.figures.periods import periods_in

Terms = frozenset[str]
When = frozenset[tuple[str, str]]  # fields and their values: {("year", "2024"), ("quarter", "3")}

UP = (
    r"r[io]se[ns]?|rising|increas\w+|gr[eo]w(?:th|n|s|ing)?|climb\w*|jump\w*|surg\w+|up|higher"
    r"|soar\w*|gained|expanded|more"
)
DOWN = (
    r"f[ae]ll(?:s|en|ing)?|drop\w*|decreas\w+|declin\w+|shr[aiu]nk\w*|dip(?:ped|s)?|slip(?:ped|s)"
    r"|down|lower|reduc\w+|slid|slump\w*|plung\w+|contracted|eased|fewer"
)
# These move a figure without saying which way: a cost improves by falling.
MOVED = r"chang\w+|improv\w+|worsen\w+|narrow\w+|widen\w+|moved?|deteriorat\w+"
_MOVEMENT = re.compile(f"{UP}|{DOWN}|{MOVED}")
_FILLING_WORDS = """
    a an the of in on at to for from by with and or as is are was were be been being has have had
    our we its it their this that these those which s company group total totaled totalled totaling
    totalling overall consolidated combined grand all amount amounted amounting value actual number
    about approximately approx around roughly nearly almost just only some over under above below
    than least reached reaching reach stood stand came come coming hit recorded reported posted
    generated generating delivered brought earned achieved ended ending end finished closed incurred
    recognized recognised made saw during year fiscal financial full period quarter month half last
    prior previous same earlier ago current-year prior-year compared comparison versus vs against
    respectively when while whereas but also again now then there so further slightly sharply
    significantly strongly modestly steadily record strong solid thousand million billion mil mn bn
    m k dollar percent cent pct yoy basis fy ytd note restated unaudited audited less plus
    represented representing represent accounted accounting contributed contributing remained best
    worst strongest weakest largest biggest smallest highest lowest top performer performing
    consistent broadly line flat unchanged stable meanwhile however here stayed led followed well
"""
_FILLING = frozenset(_FILLING_WORDS.split()) | {code.lower() for code in COMMON_CODES}
_SYNONYMS = (
    ("revenue", "sale", "turnover", "sold"),
    ("cost", "expense", "spend", "spending", "spent", "expenditure", "charge"),
    ("profit", "income", "earning"),
    ("headcount", "employee", "staff", "people", "employed", "fte"),
    ("budget", "budgeted", "plan", "planned"),
    ("average", "avg", "mean"),
    ("unit", "quantity", "qty", "volume", "sold"),
)
_WORD = re.compile(r"(?<![\w&])(?:non-)?[^\W\d_](?:[\w&]|(?<=\b[A-Za-z])\.(?=[A-Za-z]\b))*")
_NUMBERED = re.compile(r"\b[A-Z][a-z]+ (?:[AI-MS]|\d{1,3})\b(?![.,]?\d|%)")  # "Plan A", "Store 12"
_MONEY = rf"(?:[{CURRENCY_SIGNS}]|\b(?:{'|'.join(COMMON_CODES)}|RMB))"
_SCALES = {
    3: re.compile(
        rf"(?i:\bthousands?\b)|(?<![\d,.])000s?\b|{_MONEY} ?[kK]\b|\b[kK]{_MONEY}|\([kK]\)"
    ),
    6: re.compile(rf"(?i:\bmillions?\b|\bmio\b)|{_MONEY} ?(?i:m|mm|mn|mil)\b|\bM{_MONEY}|\([mM]\)"),
    9: re.compile(rf"(?i:\bbillions?\b|\bbn\b)|{_MONEY} ?B\b"),
}
_A_FIGURE = re.compile(r"\d[\d,.]* ?(?:thousand|million|billion|bn)")
_OTHER_PERIODS = re.compile(
    r"""\b(?: H(?P<half>[12]) | (?P<nth>(?i:first|second))[ -]half | (?P<ytd>(?i:ytd|year.to.date))
      | (?P<months>(?i:three|six|nine)|[369])[ -](?i:months?) | (?i:week|wk)\ ?(?P<week>\d\d?)
      | (?P<year>20\d\d)[AEFB] | (?P<quarter>(?i:first|second|third|fourth))-quarter
      | (?P<ended>(?i:quarter\ end(?:ed|ing))) | (?P<split>20\d\d)[/–-](?P<second>\d\d)(?![-/\d])
    )\b""",
    re.VERBOSE,
)
_JOINS = re.compile(r"[ ,'’-]*(?:(?:of|in|ended|ending|to|fiscal|the|year|FY) ?)*")
_QUARTERS = ("first", "second", "third", "fourth")
_MAY_BE_PERIOD = re.compile(r"\d|[A-Z][a-z]{2}|half|quarter|month|YTD|to.date")
_LARGEST_FIRST = ("year", "lap", "half", "quarter", "month", "week", "day")


class Dated(NamedTuple):
    start: int
    end: int
    when: When


@lru_cache(maxsize=20_000)
def terms_of(text: str) -> Terms:
    """The words that say what is measured, in the singular."""
    words = {word.lower().replace(".", "") for word in _WORD.findall(text)}
    stems = {_singular(word) for word in words - _FILLING if not _MOVEMENT.fullmatch(word)}
    return frozenset(stems - _FILLING) | {f"#{n.split()[1]}" for n in _NUMBERED.findall(text)}


def in_the_words_of(terms: Terms, known: Terms) -> Terms:
    """Each word that a table lacks is replaced by the table's own word for the same thing."""
    return frozenset(term if term in known else _synonym(term, known) for term in terms)


def scale_named(text: str) -> int | None:
    """The power of ten that a heading such as "£'000" or "(in millions)" gives its figures."""
    text = _A_FIGURE.sub("", text)
    found = [(m.start(), power) for power, scale in _SCALES.items() if (m := scale.search(text))]
    return min(found)[1] if found else None


def periods_of(text: str, mentions: Sequence[Mention]) -> list[Dated]:
    """Each period, with its parts joined: "the fourth quarter of 2024" is one."""
    if not _MAY_BE_PERIOD.search(text):
        return []
    others = [Dated(*m.span(), frozenset({_field(m)})) for m in _OTHER_PERIODS.finditer(text)]
    parts = [
        Dated(start, end, frozenset(key for key in keys if key[0] != "weekday" or len(keys) == 1))
        for start, end, keys in periods_in(text, mentions)
        if not any(other.start < end and start < other.end for other in others)
    ]
    joined: list[Dated] = []
    for part in sorted(parts + others, key=lambda part: (part.start, -part.end)):
        last = joined[-1] if joined else None
        if last and part.end <= last.end:
            continue
        is_next = last and _JOINS.fullmatch(text, last.end, max(part.start, last.end))
        if last and is_next and dict(last.when).keys().isdisjoint(dict(part.when)):
            joined[-1] = Dated(last.start, part.end, last.when | part.when)
        else:
            joined.append(part)
    return joined


def without(text: str, spans: Iterable[Sequence[object]], mark: str = " ") -> str:
    """`text`, as long as it was, with each span (its start and end come first) struck out."""
    for start, end, *_ in spans:
        assert isinstance(start, int) and isinstance(end, int)
        text = text[:start] + mark * (end - start) + text[end:]
    return text


def filled(when: When, wider: When) -> When:
    """March, in a report on 2024, is March 2024."""
    return frozenset((dict(wider) | dict(when)).items())


def year_of(when: When) -> When:
    return frozenset(key for key in when if key[0] == "year")


def clash(one: When, other: When) -> bool:
    fields = dict(one)
    return any(fields.get(name, value) != value for name, value in other)


def in_time(when: When) -> tuple[int, ...]:
    """A key that puts periods of one kind in order."""
    fields = dict(when)
    return tuple(int(fields.get(name, 0)) for name in _LARGEST_FIRST)


def in_words(when: When) -> str:
    fields = dict(when)
    if month := fields.get("month"):
        fields["month"] = calendar.month_name[int(month)]
    forms = {"week": "week {}", "day": "{}", "month": "{}", "quarter": "Q{}", "half": "H{}"}
    forms |= {"length": "{} months", "label": "{}", "year": "{}"}
    return " ".join(form.format(fields[name]) for name, form in forms.items() if name in fields)


def _field(match: re.Match[str]) -> tuple[str, str]:
    if match["nth"] or match["half"]:
        return "half", match["half"] or str(_QUARTERS.index(match["nth"].lower()) + 1)
    if match["quarter"]:
        return "quarter", str(_QUARTERS.index(match["quarter"].lower()) + 1)
    if match["ytd"] or match["months"] or match["ended"]:
        length = (match["months"] or ("3" if match["ended"] else "ytd")).lower()
        return "length", {"three": "3", "six": "6", "nine": "9"}.get(length, length)
    if match["split"]:
        is_next_year = int(match["second"]) == (int(match["split"]) + 1) % 100 > 12
        return ("year", f"20{match['second']}") if is_next_year else ("label", match[0])
    return ("week", match["week"]) if match["week"] else ("year", match["year"])


def _singular(word: str) -> str:
    if word.endswith("ies") and len(word) > 4:
        return f"{word[:-3]}y"
    if word.endswith(("sses", "xes", "ches")):
        return word[:-2]
    return word[:-1] if word.endswith("s") and not word.endswith("ss") and len(word) > 3 else word


def _synonym(term: str, known: Terms) -> str:
    others = (other for group in _SYNONYMS if term in group for other in group)
    return next((other for other in others if other in known), term)
