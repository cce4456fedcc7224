"""The English in which a question states its bounds, negations, measures and rankings."""

import re

from llmcalc.core.question import Cue, Sign


def _any_case(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _before(words: dict[Sign, str]) -> dict[Sign, re.Pattern[str]]:
    negated = r"(?P<not>(?:\bno|\bnot|\bnever|n['’]t) (?:\w+ )?)?"
    return {
        sign: _any_case(rf"{negated}(?<![\w<>])(?:{pattern}) ?(?:the |[A-Z]{{3}} )?\Z")
        for sign, pattern in words.items()
    }


_MORE = "(?:more|greater|higher|larger|bigger|longer|older|later|heavier|taller)"
_LESS = "(?:less|fewer|lower|smaller|shorter|younger|earlier|cheaper|lighter)"
# The signs with "=" come first, since "on or after" ends in "after".
BOUNDS_BEFORE = _before({
    ">=": rf"at least|minimum of|{_MORE} than or equal to|(?:at|equal to) or (?:above|over)|>=|≥",
    "<=": rf"at most|maximum of|{_LESS} than or equal to|(?:at|equal to) or (?:below|under)"
    "|up to|within|budget(?: of| is)?|<=|≤",
    ">": rf"{_MORE} than|over|above|exceed(?:s|ed|ing)?|in excess of|after|>",
    "<": rf"{_LESS} than|under|below|before|<",
})  # fmt: skip
PERIOD_BOUNDS_BEFORE = _before({
    ">=": "(?:in|on) or after|since|(?:starting|beginning)(?: on| in| from)?|at least",
    "<=": "(?:in|on) or before|up to(?: and including)?|until|till|through|thru|as (?:of|at)"
    "|(?:by|to) the end of|at most",
    ">": rf"after|{_MORE} than|over|above",
    "<": rf"before|prior to|{_LESS} than|under|below",
})  # fmt: skip
BOUNDS_AFTER: dict[Sign, re.Pattern[str]] = {
    ">=": _any_case(
        rf"(?: \w+)? (?:or|and) (?:{_MORE}|above|over|after|up)\b(?! than| \W?\d)"
        r"| onwards?\b|\+(?= [a-z]|[?.,]|\Z)"
    ),
    "<=": _any_case(rf"(?: \w+)? (?:or|and) (?:{_LESS}|below|under|before)\b(?! than| \W?\d)"),
}
COMPARISON = _any_case(
    r"\b(?:(?P<more>(?:more|greater|higher|larger|bigger)(?: \w+)? than|above|exceed\w*)"
    r"|(?:less|fewer|lower|smaller)(?: \w+)? than|below)\b(?! or\b)"
)
RANGE_OPENING = _any_case(r"\b(?:(?P<between>between)|from) (?:the )?\Z")
RANGE_JOINT = _any_case(r"(?: \w+)? (?:(?P<and>and)|to|through|thru|until|till) (?:the )?| ?[-–] ?")
LABEL = _any_case(r"\b(?:nearest|base|no\.|number|instead of)\W*\Z|#\Z")

_LINKS = (
    "of|in|on|at|to|for|from|with|by|per|and|or|that|which|who|are|is|was|were|has|have|had|do"
    "|does|did|each|there|than|between|over|under|we|i|you|they"
)
NOUN_PHRASE = _any_case(
    rf"(?: of)?(?: the| all| our| my)*((?:[- ](?!(?:{_LINKS})\b)[\w']+){{1,4}})"
)
MEASURE = _any_case(
    r"\b(?:(?P<count>how many|(?:total )?(?:number|count|no\.) of|count\b)"
    r"|(?P<total>(?:total|sum|altogether|combined|in all)\b)"
    r"|(?P<mean>(?:average|avg|(?<!I )(?<!you )mean)\b)|(?P<median>median\b)"
    r"|(?P<share>(?:share|percent(?:age)?|proportion|fraction|ratio)\b))"
)
HIGHEST = _words(
    "top highest largest biggest greatest most max maximum longest tallest heaviest busiest latest"
    " newest hottest dearest priciest commonest peak leading"
)
LOWEST = _words(
    "bottom lowest smallest least fewest min minimum shortest lightest cheapest earliest coldest"
    " quietest rarest"
)
RANKING = _any_case(
    r"\b(?:(?P<standing>top|bottom|best|worst|leading)|first|last|oldest|youngest|fastest|slowest"
    rf"|{'|'.join(sorted(HIGHEST | LOWEST))})\b"
)

PLACES = ("second", "third", "fourth", "fifth")
PLACE = _any_case(rf"\b(?:({'|'.join(PLACES)})|([2-9])(?:nd|rd|th))[- ]\Z")
TIMES = _any_case(r"\b(?:(?P<once>once)|twice)\b")

ORDER = _any_case(
    r"\b(?:(?P<up>ascending|increasing order|(?<!reverse )alphabetical)|descending|decreasing order"
    r"|reverse alphabetical|(?P<first>\w+) to (?:the )?(?P<second>\w+)|(?P<leading>\w+) first\b)"
)
GROUPING = _any_case(
    r"\b(?:(?P<each>each|(?<=for )every)|(?P<per>per)"
    r"|(?<!ed )(?<!en )(?<!order )(?<!sort )(?<!rank )by|(?<=grouped )by)(?= )"
)
NAME = re.compile(
    r"(?<!\w)[\"“'‘](?P<quoted>[^\W\d][^\"“”\n,.]{1,40}?)[\"”'’](?!\w)"
    r"|\b(?:in|at|from|to|for|by|of|with|named|called) (?:the )?"
    r"(?P<plain>[A-Z][a-z]+(?:[ -][A-Z][a-z]+)*)\b(?! ?\d| [A-Z(])"
)

NEGATION = _any_case(
    r"\b(?:not|no(?!\.)|non|never|none|neither|nor|without|exclu\w+|except|outside|besides|ignor\w+"
    r"|omit\w*|(?:other|rather) than|(?:apart|aside) from|instead of|(?:leav\w+|left) out"
    r"|(?:all|every\w*(?: \w+)?|any\w*) but)\b|n['’]t\b"
)
# A few words, and then the rest of a list: "excluding the North, South and East".
NEGATION_REACH = _any_case(
    r"(?:[- ](?:for|in|from|of|the|any|all|to|on|at|been|be|including|counting)\b)*"
    rf"(?:[- ](?!(?:{_LINKS}|but|what|how)\b)[\w'\"&]+){{1,3}}"
    r"(?:(?:, [\w'\"]+)*,? (?:or|nor|and) (?!(?:what|how|in|for|with|the)\b)[\w'\"]+)?"
)

_UNIT_OF_TIME = "(?:hour|day|week|weekend|month|quarter|year)s?"
TIME_FROM_TODAY = _any_case(
    rf"\b(?:last|past|this|next|previous|prior|current)(?: \w+)? {_UNIT_OF_TIME}\b|\byesterday\b"
)
CUES = {
    Cue.DISTINCT: _any_case(r"\b(?:different|distinct|unique)\b"),
    Cue.ANY_YEAR: _any_case(
        r"season|birth|\bborn\b|anniversar|calendar month|of the year|typical|usual|regardless"
        r"|(?:all|any|every|each|across|over|both)(?: the| \w+)? years?\b"
    ),
    Cue.SO_FAR: _any_case(r"so far|to[ -]date|\b[ymq]td\b|partial|incomplete"),
    Cue.RELATIVE_TIME: _any_case(
        rf"\b(?:last|past|this|next|previous|prior|current|first)(?: \w+)? {_UNIT_OF_TIME}\b"
        r"|\b(?:today|yesterday|tomorrow|ago|lately|recent\w*|now|so far|to[ -]date|[ymq]td)\b"
        rf"|\b{_UNIT_OF_TIME} (?:before|after|earlier|later)\b"
    ),
    Cue.COMPARES: _any_case(
        r"\b(?:compar|versus|vs\b|share|percent|proportion|fraction|ratio|differen(?:ce|t from)"
        r"|than (?:(?!\W?\d)|(?:19|20)\d\d\b)|chang|gr[eo]w|increas|decreas|relative to|against)|%"
    ),
    Cue.YES_OR_NO: _any_case(
        r"(?:^|[.?:,] )(?:is|are|was|were|did|do|does|has|have|will)\b"
        r"|\b(?:if|whether|[Cc]heck(?![- ]?ins?\b)|verify|confirm)\b"
    ),
    Cue.SIGNED: _any_case(
        r"(?<![\w)])[-−]\W?\d|\d [-−] \W?\d|[=°^]|\b(?:chang|differ|profit|los[st]|net\b|gain"
        r"|balanc|overdra|present value|npv|cash ?flow|grow|return|temperat|degree|celsius"
        r"|fahrenheit|varia|deviat|correlat|score|slope|solv|root|log|sin\b|cos\b|tan\b|minus"
        r"|negative|subtract|below|compar|versus|vs\b|budget|surplus|deficit|margin)"
    ),
    Cue.FOLLOWS_UP: _any_case(
        r"^\W*(?:(?:ok(?:ay)?|thanks|now|so|but|great)\W+)*(?:(?:and )?(?:what|how) about|and|same"
        r"|(?:just|only|excluding|without|for|in|by|per) (?:\S+ ){0,3}\S+$)"
        r"|\b(?:of|among) (?:those|these|them)\b|\bthe same for\b|\binstead\W*$"
    ),
    Cue.REFERS_BACK: _any_case(
        r"\b(?:those|these|them|they|their|he|she|his|her|it|its|again|same|then|there\W*$|instead"
        r"|that\b(?! (?:is|are|was|were|has|have|had|do|did)\b)|rest|others)\b"
    ),
    Cue.OVERALL: _any_case(r"\b(?:overall|all|every\w*|whole|entire|altogether|grand|ever)\b"),
    Cue.EITHER: _any_case(r"\b(?:or|either|nor|any of)\b|/"),
    Cue.BOTH: _any_case(r"\bboth\b"),
    Cue.PICKS: _any_case(r"\b(?:which|who|when|where|list|names?|what are)\b"),
    Cue.MONEY_OUT: _any_case(
        r"\b(?:spen[dt]\w*|expens(?!ive)\w+|expenditure|outgoings?|(?:paid|went|money) out"
        r"|(?<=est )payments?|payments?(?=[^.?]{0,60} (?:I|we) ma[dk]e)|did (?:I|we) pay(?! in))\b"
    ),
    Cue.MONEY_IN: _any_case(r"\b(?:income|earn\w*|receiv\w+|(?:came|money) in\b(?! \w))"),
    Cue.HOW_MUCH: _any_case(r"\bhow much\b"),
    Cue.HAPPENED: _any_case(r"\b(?:did|have|has|was|were)\b"),
    Cue.GROUPS: _any_case(r"\b(?:each|every|per|by|across|(?:dai|week|month|quarter|year)ly)\b"),
}

# A question is taken for English unless it has none of the first words, and one of the second.
COMMONEST = _words("the what how which who of and is are were did many much for with by from our")
FOREIGN = _words(
    "wie viel viele der das ist und für welche welcher combien quel quelle est les des pour le"
    " cuánto cuántos cuántas cuál qué el los las del para quanto quantos quanti qual quale"
    " hoeveel wat het een"
)
