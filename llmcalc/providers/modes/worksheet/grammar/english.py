"""The English of questions about tables, beyond what a `Question` holds."""

import re


def phrase(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_])(?:{pattern})(?![^\W_])", re.IGNORECASE)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Words that change no query: those that hold a sentence together, and the plainest verbs.
PLAIN = _words(
    "a about across again all also altogether am among amongst an and any are as at based be been "
    "being belong between bring brings brought but by calculate came can collect collected come "
    "comes compute contain could d data dataset dated did display do does done down during entire "
    "ever far file find for from gave generate generated get give given go goes got had happened "
    "has have having held here hold how i in into is it its just kind know like list listed ll "
    "located log logged m made make makes many me method much my need now occur occurred of off on "
    "one ones only or our out over overall place placed please put re record recorded s say see "
    "set sheet show shown so sort t table take taken takes tell that the their them there these "
    "they this those through to told took type up us use used using ve via want was we went were "
    "what whats when where which who whole whom whose will with work worked would you your "
    "actually carried currently exactly generates handled joined "
    "makes produce produced served still"
)
# What any table's rows may be called.
ROWS = phrase(
    r"(?:row|record|line|transaction|order|invoice|purchase|payment|sale|receipt|bill|charge|trip"
    r"|ride|job|employee|worker|visit|booking|ticket|deal|time|case)s?|entry|entries|people|person"
)
# What the grammar has no shape for.
BEYOND = phrase(
    r"after|before|next|previous|prior|consecutive|cumulative|running|rolling|same|both|either"
    r"|than|above|below|second|third|twice|double|half|chart|plot|graph|draw|histogram|remember"
    r"|correlat\w+|deviation|variance|percentile|quartile|range|weighted|duplicates?|unless|if"
    r"|why|explain|describe|columns?|join|joining|except|starts?|starting|begins?|ends?|ago"
    r"|since|until|within|apart|gap|respectively|convert\w*|round\w*|missing|empty|blank|null"
    r"|plus|minus|trend|forecast|predict\w*"
)

UNITS_OF_TIME = (
    r"(?P<weekday>days? of (?:the )?week|weekdays?)|(?P<hour>hours?(?: of (?:the )?day)?|hourly)"
    r"|(?P<day>days?|dates?|daily)|(?P<week>weeks?|weekly)|(?P<month>months?|monthly)"
    r"|(?P<quarter>quarters?|quarterly)|(?P<year>years?|yearly|annual(?:ly)?)"
)
TIME = phrase(UNITS_OF_TIME)
WEEKEND = phrase(r"(?P<weekend>week-?ends?)|(?<=on )(?:a )?weekdays?|weekdays")
IN_TIME = {"first": "min", "earliest": "min", "last": "max", "latest": "max"}
GOOD_OR_BAD = {"best": True, "worst": False, "oldest": True, "youngest": False}
NEGATIONS = phrase(r"\w+n['’]t|(?:other|rather) than|(?:apart|aside) from|counting|including")

EACH = re.compile(
    r"(?i)\b(?:(?P<per>per)|(?P<a>an?)|by|each|every|across)(?: the| each| different)? \Z"
)
WHICH = re.compile(
    r"(?i)\b(?:which|what|whose|top|bottom|best|worst|busiest|quietest|common|commonest|popular"
    r"|frequent|selling)(?: of)?(?: the| our| my)?(?: (?:\d+|two|three|four|five|ten))?"
    r"(?: (?:kind|type|sort)s? of)? \Z"
)
GROUPING = phrase(
    r"expensive|per|each|every|break(?:down)?|broken|split|grouped|different|distinct|unique"
)
WHO = phrase(r"who|whom|(?P<where>where)")
WHEN = phrase("when")
HOW_MUCH = phrase(r"how much|add(?:s|ed)? up|comes? to|worth")
BY_COUNT = phrase(r"often|common(?:ly|est)?|frequent(?:ly)?|popular|busiest|quietest|rarest")
SINGLE = phrase(r"single|individual|any")
DISTINCT = phrase(r"different|distinct|unique")
ADDS_UP = phrase(r"add(?:s|ed)? up|comes? to|together")
WHICH_ROW = phrase(r"which")

DIFFERENCE = phrase(
    r"(?:(?P<less>less|fewer|lower|smaller|cheaper|shorter|younger|lighter)|more|higher|greater"
    r"|larger|bigger|longer|older|heavier)(?=.*\bthan\b)|difference|differ"
)
CHANGE = phrase(
    r"chang\w+|gr[eo]w\w*|increas\w+|r[io]se|go(?:ne)? up"
    r"|(?P<less>decreas\w+|f[ae]ll|drop(?:ped)?|declin\w+|go(?:ne)? down)"
)
MORE = phrase(r"more|higher|greater|larger|bigger|better|(?P<less>less|fewer|lower|smaller)")
THAN = phrase("than")
SIDE_BY_SIDE = phrase(r"compared?|comparison|versus|vs|against")
RATIO = phrase(r"ratio|how many times (?=\w+ (?:\w+ )*(?:than|as)\b)\w+")
PERCENT = re.compile(r"(?i)\bper ?cent\w*|(?<![\d ])%|(?<=[a-z] )%")
RATE = phrase("rate")
# The verb that parts the whole from the part: "What share of March's sales | was | in cash?"
LINKING_VERB = phrase(r"is|are|was|were|came|comes?|went|go(?:es)?|ha(?:ve|s|d)|d(?:o|oes|id)")

MONEY = phrase(
    r"revenues?|sales|takings|turnover|money|value|amounts?|worth|income|earn\w*|spen[dt]\w*|paid"
    r"|pay|pays|costs?|expens\w+|expenditure|dollars|euros|pounds|business|billed|charged"
)
MONEY_NOUN = phrase(
    r"revenues?|sales|takings|turnover|money|income|earnings|spending|expenses|expenditure|value"
    r"|(?<=of )spend|amounts?|costs"
)
MONEY_VERB = phrase(r"spen[dt]|pa(?:y|id)|earn(?:ed)?|cost|receiv\w+|made?|make|t(?:ake|ook)")
MASS_NOUN = phrase(r"revenue|sales|takings|turnover|income|spend\w*|profit|quantity|volume|tax")
ANY_VALUE = phrase(r"total|amounts?|value|sum")
SPENDING = phrase(r"spen[dt]\w*|expens\w+|outgoings?|out")
UNITS = phrase(r"units?|items|pieces|copies|quantity|quantities|volume")
SOLD = phrase(r"sell(?:s|ing|ers?)?|sold|b(?:uy|ought)|ordered|purchased")
SIZE = phrase(
    r"(?:bigg|larg|small|high|low|great|cheap|dear|prici)est|most|(?:lea|be|wor|fewe)st"
    r"|max\w*|min\w*|top|bottom|peak|leading"
)
MONEY_IN = phrase(
    r"receiv\w+|income|incomings?|earn\w*|deposit\w*|credit(?:s|ed)?|inflows?|refund\w*"
    r"|(?:money|paid|pay|c[ao]me|comes|coming|went|go|brought) in(?:to)?(?! \d{4})"
    r"|(?:get|got|was I|were we|been) paid"
)
MONEY_OUT = phrase(
    r"spen[dt]\w*|expens\w+|expenditure|outgoings?|outflows?|withdr\w+|debit(?:s|ed)?|costs?"
    r"|(?:money|paid|pay|went|go|goes|going|gone) out|paid|pay|payments?|purchases?|bills?"
    r"|charge[sd]?|bought|left"
)
NET = phrase(r"net(?: cash)?(?: (?:flow|change|movement|total|amount))?|cash ?flow")

# Headings, as their words in lower case.
TOTAL_HEADING = phrase(r"total|amount|amt|revenue|sales?|turnover|value|salary|spend\w*")
PART_HEADING = phrase(r"tax|vat|tips?|discount|fees?|shipping|costs?|profit|balance|unit|refund")
UNITS_HEADING = phrase(r"quantity|qty|units|items|pieces|volume|copies")
PRICE_HEADING = phrase(r"price")
OUT_HEADING = phrase(r"debits?|withdrawals?|out|expenses?|outflow|dr")
IN_HEADING = phrase(r"credits?|deposits?|in$|income|inflow|cr")
PAYMENT_HEADING = phrase(r"method|card|tender|payment")
NAME_HEADING = phrase(
    r"name|customer|client|payee|merchant|vendor|supplier|description|details|rep|salesperson"
    r"|employee|player"
)
# A sum of these means nothing.
LEVEL_HEADING = phrase(
    r"price|rating|score|age|rate|ratio|pct|percent\w*|margin|expectancy|temp\w*|speed|balance|per"
    r"|average|avg|mean|index|length|height|depth|width|mass|discount"
)
# The last word of a heading may only say how the thing is recorded.
TRAILING = _words(
    "id name no num number code amount value usd eur gbp pct percent percentage g kg mm cm m km"
)
ABBREVIATIONS = {"qty": "quantity", "amt": "amount", "dept": "department", "yr": "year"}
# Words of a question, and the words of a heading or a cell that they may mean.
SYNONYMS = {
    word: meanings.split()
    for words, meanings in {
        "old older oldest young younger youngest aged": "age",
        "long longer longest short shorter shortest": "distance duration length",
        "far farthest furthest mile km kilometre kilometer": "distance",
        "heavy heavier heaviest lighter lightest weigh weight": "weight mass",
        "tall taller tallest": "height",
        "expensive dearest priciest cheap cheaper cheapest": "price",
        "profitable profitability": "profit",
        "cost": "spend",
        "payroll wage": "salary wage pay",
        "gender": "sex",
        "sex": "gender",
        "woman women female lady": "female f woman",
        "man men male": "male m man",
    }.items()
    for word in words.split()
}

FOLLOWS = phrase(r"\A(?:and|what about|how about|same|now|only|just|but|also)(?: \w+ about)?")
THOSE = phrase(r"(?:of )?(?:those|these|them|they)|of that")
REFERS_BACK = phrase(r"(?:is|was|of|to|does|did|for|in|by|from|with) (?:that|it|this)(?! \w+ed\b)")
ASIDE = phrase(r"instead|alone|then|too|break|split|broken|each|per|about|rows?")
ASKS_WHICH = re.compile(r"(?i)\bwhich \Z")
HOW_BIG = phrase(r"(?<=how )(?:big|large|high|low)")
BALANCE = phrase("balance")
AT_THE_END = phrase(r"closing|final|ending|current|end|as of")
HAS_SOME = re.compile(
    r"(?i)\b(?:(?P<none>no|zero|without(?: an?| any)?)|(?P<below>(?:an? )?negative)"
    r"|an?|any|some) \Z"
)
# "From" a place and "to" one: the words before a cell, and those of its column's heading.
ENDS = {
    re.compile(r"(?i)\b(?:from|(?:start|depart|beg[aiu]n|picked up)\w*(?: in| at)?) \Z"): phrase(
        r"from|origin|source|pickup|start|departure"
    ),
    re.compile(r"(?i)\b(?:to|(?:end|arriv|finish|dropped off)\w*(?: in| at)?) \Z"): phrase(
        r"to|dest|destination|dropoff|end|arrival"
    ),
}
GROSS_HEADING = phrase("gross")
FROM_ME = phrase(r"from (?:me|us)|of (?:my|our) money")
STATE = phrase(r"status|stage|outcome|result|priority|type|class|level|grade|color|colour")
OF_REVENUE = phrase(r"as a (?:percent(?:age)?|share|proportion) of (?=revenue|sales|turnover)\w+")
SHARE_OF_ROWS = phrase(rf"(?:percent\w*|share|proportion|fraction) of (?:\w+ )?{ROWS.pattern}")
COSTS = phrase(r"(?<=total )cost|costs|expenses|expenditure")
REVENUE_HEADING = phrase(r"revenue|sales?|turnover")
BUYS = re.compile(r" (?:have |has |had )?(?:bought|ordered|purchased) \w")
HOW_MEASURED = re.compile(r" (?:score|time|level|rating|figure)s?\b")
PART_OF_THAT = phrase(r"\A(?:and )?how much of (?:that|it|this) (?:was|is|went|came)(?: spent)?")
SHARE = phrase(r"(?:percent\w*|share|proportion|fraction) of")
