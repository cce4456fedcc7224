"""What a heading says of its column. It decides only what the cells leave open."""

import re
from functools import lru_cache

from llmcalc.tables.names import plain_name

# Patterns for a heading's words, which are in lower case and have no accents.
DATE = (
    r"\w*(date|datum|dato|fecha|tarih|paiva|tanggal)\w*|data|dt|day|\w*tag|\w*dag|jour|dia|ngay|dob"
    r"|born|posted|valuta|timestamp|\w*(日期|日付)"
)
PAST_DATE = r"\w*birth\w*|dob|born|geb\w*|naissance|nacimiento|nasc\w+|died|death|founded|hired?"
FUTURE_DATE = r"due|expir\w*|exp|matur\w+|until|deadline|end|renewal|retire\w*|fallig\w*|echeance"
PERIOD = r"years?|yr|fy|\w*jahr|annee|ano|anno|jaar|quarter|qtr|month|monat|week|period|day"
IDENTIFIER = r"id|no|nr|num|\w*number|\w*nummer|code|ref|reference|sku|key|zip|invoice|order|rank"
VERSION = r"\w*version|ver|release|build|firmware|section|clause|chapter|paragraph|wbs|icd\d*|code"
ITEM_NUMBER = r"(?:id|no|nr|num|number|\w*nummer|ref|key|sku|item|pos|step|task|question)$"
QUANTITY = (
    r"qty|quantity|quantite|quantidade|cantidad|menge|anzahl|stuck|aantal|antal|shares|units|count"
)
RATE = r"rate|fx|\w*kurs|\w*koers|taux|cours|cambio|pct|percent\w*|ratio|share"
MONEY = (
    r"amount|amt|price|costs?|total|sum|value|fees?|salary|pay|paid|revenue|sales|income|budget"
    r"|\w*betrag|umsatz|preis|montant|prix|importe?|importo|monto|valor|bedrag|belopp|kwota|castka"
)
# Whole things, whose numbers have no decimals.
COUNT = r"attendance|crowd|population|votes|visitors|passengers|employees|count|seats|views|salary"
BALANCE = r"balance|bal|saldo|solde|kontostand|\w*(余额|餘額|残高|잔액)|остаток"
HOURS = r"\w*hours?|hrs?|h|hh|\w*stunden|heures|horas|ore|uren|worked|overtime|arbeitszeit|shift"
MINUTES = r"min|mins|minutes?|minuten|mm ss|m ss|pace|lap|split"
DURATION = r"duration|length|elapsed|spent|total|runtime|\w*dauer|duree|duracion|durata|\w*duur"
NO_TIME = r"score|result|ratio|odds|scale|verse|chapter|dilution"  # though written like 3:15
CLOCK = r"\w*time|\w*zeit|start|end|begin|in|out|from|to|at|opens?|closes?|arriv\w+|depart\w+|hora"
# What stands over a column of row labels, and is hardly a label itself.
LABELS = (
    r"name|country|region|state|county|city|area|item|product|category|type|group|label|series"
    r"|indicator|description|account|department|team|sector|industry|company|metric|measure"
    r"|store|shop|branch|site|customer|client|employee|student|player|brand|model|channel|segment"
    rf"|variable|entity|location|age|size|id|code|land|pays|pais|date|{PERIOD}"
)


@lru_cache(maxsize=4096)
def says(heading: str, words: str) -> bool:
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", heading)
    return bool(re.search(rf"\b(?:{words})\b", plain_name(spaced, "", ()).replace("_", " ")))
