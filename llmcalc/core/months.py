"""The names of months and weekdays, in lower case. Each reader builds its own patterns."""

MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
SHORT_MONTHS = tuple(name[:3] for name in MONTHS)
# Every English spelling, with its month's number. Full names come first.
MONTH_NUMBERS = {
    name: SHORT_MONTHS.index(name[:3]) + 1 for name in (*MONTHS, "sept", *SHORT_MONTHS)
}

# German, French, Spanish, Portuguese, Italian and Dutch.
_FOREIGN = (
    "januar jänner janvier enero janeiro gennaio januari",
    "februar février febrero fevereiro febbraio februari",
    "märz mars marzo março maart",
    "april avril abril aprile",
    "mai mayo maio maggio mei",
    "juni juin junio junho giugno",
    "juli juillet julio julho luglio",
    "august août agosto augustus",
    "september septembre septiembre setembro settembre",
    "oktober octobre octubre outubro ottobre",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dezembro dicembre",
)
FOREIGN_MONTH_NUMBERS = {name: n for n, names in enumerate(_FOREIGN, 1) for name in names.split()}

# In the order of `date.weekday()`.
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
WEEKDAY_SPELLINGS = (*WEEKDAYS, "tues", "weds", "thurs", "thur", *(name[:3] for name in WEEKDAYS))
