"""Named time zones, and Unix time. The zones' rules are loaded only when one is named."""

import re
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from functools import cache

from llmcalc.calc.errors import CalcError
from llmcalc.calc.units import unit_names
from llmcalc.calc.values import LocalTime, Value, described
from llmcalc.calc.work import Untimed, note

# An abbreviation is a fixed offset, in hours. Where its region changes the clocks, that follows it.
_ABBREVIATIONS = """
UTC 0 | GMT 0 | EST -5 America/New_York | EDT -4 America/New_York | CST -6 America/Chicago
CDT -5 America/Chicago | MST -7 America/Denver | MDT -6 America/Denver | PST -8 America/Los_Angeles
PDT -7 America/Los_Angeles | AKST -9 America/Anchorage | AKDT -8 America/Anchorage | HST -10
BST 1 Europe/London | CET 1 Europe/Paris | CEST 2 Europe/Paris | EET 2 Europe/Athens
EEST 3 Europe/Athens | MSK 3 | SAST 2 | SGT 8 | HKT 8 | JST 9 | KST 9 | AWST 8
AEST 10 Australia/Sydney | AEDT 11 Australia/Sydney | NZST 12 Pacific/Auckland
NZDT 13 Pacific/Auckland
"""
_OTHER_NAMES = {
    "ET": "America/New_York", "CT": "America/Chicago", "MT": "America/Denver",
    "PT": "America/Los_Angeles", "beijing": "Asia/Shanghai", "delhi": "Asia/Kolkata",
    "mumbai": "Asia/Kolkata", "india": "Asia/Kolkata", "san francisco": "America/Los_Angeles",
}  # fmt: skip
_CONTINENTS = ("Africa", "America", "Asia", "Atlantic", "Australia", "Europe", "Pacific")
_OFFSET = r"(?i:UTC|GMT)([-+])(1[0-4]|0?[0-9])(?::?([0-5][0-9]))?(?![\w:.])\s*(\w*)"
_NAME = r"[A-Za-z]+(?:/[A-Za-z_]+(?:-[A-Za-z]+)*)+|[A-Za-z_]+(?: [A-Za-z]+){0,2}"
_JOINING_WORDS = {"to", "in", "as", "into", "and", "or", "until", "till", "plus", "minus", "for"}


def read(text: str, at: int) -> tuple[str, int] | None:
    """The name of the zone that starts at this index, and where it ends."""
    offset = re.compile(_OFFSET).match(text, at)
    if offset and (offset[4] == "in" or not unit_names.find(offset[4])):  # UTC+2 h adds hours
        return f"{offset[1]}{offset[2]:0>2}:{offset[3] or '00'}", max(offset.end(2), offset.end(3))
    found = re.compile(_NAME).match(text, at)
    words = found[0].split() if found else []
    if not words or words[0].lower() in _JOINING_WORDS:
        return None
    if words[0].upper() == "IST":
        raise CalcError("IST is used in three countries; write Kolkata, Dublin or Jerusalem", at)
    if words[0].upper() in _abbreviations():
        return words[0].upper(), at + len(words[0])
    if words[0] not in _OTHER_NAMES and unit_names.find(words[0].partition("/")[0]):
        return None
    for length in range(len(words), 0, -1):
        typed = " ".join(words[:length])
        plain = typed.lower().replace("_", " ")
        if name := _OTHER_NAMES.get(typed) or _OTHER_NAMES.get(plain) or _places().get(plain):
            if "/" not in typed:
                note(f"{typed} is the time zone {name}")
            return name, at + len(typed)
    return None


def placed(moment: datetime, name: str) -> datetime:
    """The moment at which clocks in that zone show this date and time."""
    there = moment.replace(tzinfo=_zone(name))
    early, late = there.utcoffset(), there.replace(fold=1).utcoffset()
    if early != late:
        happens = (
            "does not exist" if (early or timedelta()) < (late or timedelta()) else "comes twice"
        )
        raise CalcError(
            f"{moment:%Y-%m-%d %H:%M} {happens} in {name}, as the clocks change; "
            f"give an offset, as in {moment:%H:%M} UTC{there:%z}"
        )
    _check_season(there, name)
    return there


def converted(name: str, value: Value) -> datetime:
    if not (isinstance(value, datetime) and (value.tzinfo or isinstance(value, LocalTime))):
        what = "this time has no zone" if isinstance(value, date | time) else described(value)
        raise CalcError(
            f"{what}; write a time and its zone, as in 2026-03-05 10:00 London to Tokyo"
        )
    try:
        there = datetime.combine(value.date(), value.timetz()).astimezone(_zone(name))
    except (OverflowError, ValueError):
        raise CalcError("the date falls outside the years 1 to 9999") from None
    _check_season(there, name)
    return there


def _check_season(moment: datetime, name: str) -> None:
    """People write EST in July too, and mean an hour earlier than it says."""
    if name == "CST":
        note("CST is US Central time; for China write Shanghai")
    region = _abbreviations().get(name, ("", ""))[1]
    if region and (there := moment.astimezone(_zone(region))).utcoffset() != moment.utcoffset():
        raise CalcError(
            f"{region} is on {there.tzname()} on that day, not {name}; write {region} for the "
            f"time on its clocks, or UTC{moment:%z} for {name} itself"
        )


def _zone(name: str) -> tzinfo:
    if name[0] in "+-":
        return timezone(timedelta(hours=int(name[:3]), minutes=int(name[0] + name[4:])))
    if name in _abbreviations():
        return timezone(timedelta(hours=int(_abbreviations()[name][0])))
    with Untimed():
        from zoneinfo import ZoneInfo

        return ZoneInfo(name)


@cache
def _abbreviations() -> dict[str, tuple[str, str]]:
    rows = (entry.split() for entry in re.split(r"[|\n]", _ABBREVIATIONS.strip()))
    return {name: (hours, "".join(region)) for name, hours, *region in rows}


@cache
def _places() -> dict[str, str]:
    """By its name in lower case, and by its city. Etc/GMT+5 is west of UTC, so it is left out."""
    with Untimed():
        from importlib.resources import files

        listed = files("tzdata").joinpath("zones").read_text("ascii").split()
    names = [name for name in listed if "/" in name and not name.startswith("Etc/")]
    cities = {name.partition("/")[2]: name for name in names if name.startswith(_CONTINENTS)}
    both = {**cities, **{name: name for name in names}}
    return {typed.lower().replace("_", " "): name for typed, name in both.items()}
