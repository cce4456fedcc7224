"""What the words around a figure say about it."""

import re

from llmcalc.core.currencies import CURRENCY_SIGNS
from llmcalc.core.scales import SCALES
from llmcalc.figures.mention import Mention

_REACH = 120  # characters
_SENTENCE_END = re.compile(r"[.!?;](?=\s)|\n")
_HEDGE = re.compile(
    r"(?:\b(?:about|approx(?:imately|\.)?|roughly|around|nearly|almost|circa|close to"
    r"|(?:just|a little|a bit|slightly) (?:over|under|above|below|more than|less than)"
    r"|round(?:s|ed)?(?: up| down| off)? to)|[~≈])[\s*_:]*(?:[A-Z]{2,3} ?)?\Z",
    re.IGNORECASE,
)
_ROUNDED = re.compile(rf"\bnearest (?:ten|{'|'.join(SCALES)}|10)|\bsig\w*\.? fig")
_DIRECTION = re.compile(
    r"""(?<!after\ )(?<!before\ )(?<!cluding\ )(?<!net\ of\ )(?<!pre-)(?<!after-)\b(?:
      (?P<down>f[ae]ll(?:s|en|ing)?|drop\w*|decreas\w*|declin\w*|down|reduc\w*|shr[aiu]nk\w*|dip\w*
        |los[est]\w*|losing|less|fewer|lower|below|under|behind|short\w*|smaller|cheaper|slower
        |slip\w*|slid\w*|slump\w*|plung\w*|plummet\w*|tumbl\w*|sank|rückgang|baiss\w*|cayó|caída
        |deficit|debt|ow(?:e|es|ed|ing)|overdra\w*|overspen\w*|over\ budget|negative|minus|ago
        |earlier|(?<=s\ )before|cut|discount\w*|deduct\w*|subtract\w*|refund\w*|withdr\w*
        |sav(?:e|ing)\w*|outflows?|expenses?|colder|contract(?:ed|ion))
    | (?P<outlay>pay(?:s|ments?)?|paid|costs?|fees?|tax(?:es)?|spen[dt]\w*)
    | (?P<gap>difference|differs?|gap|apart|magnitude|absolute)
    | (?P<up>r[io]se[ns]?|rising|increas\w*|up|gr[eo]w\w*|gain\w*|more|higher|above|profit|surplus
        |jump\w*|climb\w*|improv\w*)
    )\b | (?P<arrow_down>[▼↓⬇📉🔻]) | (?P<arrow_up>[▲↑⬆📈🔺])""",
    re.VERBOSE | re.IGNORECASE,
)
_FILLER = re.compile(r"(?: (?:by|of|about|around|roughly|approximately|nearly))+ \Z")
_A_LEVEL = re.compile(
    r"(?<!comes )(?<!came )(?<!amounts )(?<!amounted )\b(?:to|from) (?:about |around |roughly )?\Z"
)
_COMPARED = re.compile(r" ?\S* (?:below|under|less|fewer|lower|short|in debt|overdrawn)\b")
_CLAIM = re.compile(r"(?:[=≈:]|(?<![Tt]here )\b(?:is|are|was|be)) ?\Z")
_BEFORE_BRACKET = re.compile(r"\b(?:is|are|was|were) \(\Z")
_AFTER_BRACKET = re.compile(r"\)(?:[.,;]|\s*\Z|\n)")
# A dash, star or slash is also punctuation, so it needs a number or a variable on its other side.
_OPERATOR_BEFORE = re.compile(
    r"""(?: [\w)%]\ ?[+×÷^·]\ ? | \w\ [*/]\  | (?:[\d)%]|\b[a-z])(?:[*/]|\ [-−–x*/]\ )
          | \b(?:(?:divid|multipl)\w*(?:\ \w+)?\ by|per)[ ]
        )[({]*\Z""",
    re.VERBOSE,
)
_OPERATOR_AFTER = re.compile(
    r"\)*(?: ?[+×÷^·]| [*/−] |(?:[*/]| [-–x] | ?[=≈] ?)"
    rf"(?:[{CURRENCY_SIGNS}(]*\d|[a-z]\b|\w+\)))"
)


def sentence_around(text: str, mention: Mention) -> tuple[str, str]:
    """The rest of the figure's sentence: what comes before it, and what comes after."""
    before = _SENTENCE_END.split(text[max(0, mention.start - _REACH) : mention.start])[-1]
    return before, _SENTENCE_END.split(text[mention.end : mention.end + _REACH])[0]


def is_hedged(text: str, mention: Mention) -> bool:
    """Whether its last zeros only fill places, as in "about 300"."""
    before, after = sentence_around(text, mention)
    return bool(_HEDGE.search(before[-40:]) or _ROUNDED.search(before + after))


def may_differ_in_sign(text: str, mention: Mention, is_negative: bool) -> bool:
    """Whether words carry the sign: "fell 5%" may stand for -5%, "Discount: -$12" for 12."""
    before, after = sentence_around(text, mention)
    if before.endswith("+"):
        return before[-2:-1].isalnum() or before.endswith(")+")  # 8+5 adds, and +5 is a sign
    if _A_LEVEL.search(before) and not _COMPARED.match(after):
        return False  # "fell to 5" says nothing of the sign of 5
    lead = _FILLER.sub("", before)
    words = [(len(lead) - word.end(), word.lastgroup) for word in _DIRECTION.finditer(lead)]
    words += [(word.start(), word.lastgroup) for word in _DIRECTION.finditer(after)]
    distance, nearest = min(words, key=lambda word: word[0], default=(0, None))
    if not is_negative and before.endswith("(") and after.startswith(")"):  # as accountants write
        return not (nearest in ("up", "arrow_up") and distance < 16 and "|" not in before)
    return nearest in ("down", "arrow_down", "outlay") or (nearest == "gap" and not is_negative)


def is_stated_in_brackets(text: str, mention: Mention) -> bool:
    """ "The total is ($5)." reads as negative, unlike the aside in "Ann ($5)"."""
    before = _BEFORE_BRACKET.search(text, max(0, mention.start - 10), mention.start)
    return bool(before and _AFTER_BRACKET.match(text, mention.end))


def is_claim(text: str, mention: Mention) -> bool:
    """Whether it is stated as an outcome: "the total is 100", "$100"."""
    if text[mention.end : mention.end + 1].isalpha():  # 2x
        return False
    is_money = not mention.text[0].isdigit()
    return is_money or bool(_CLAIM.search(text, max(0, mention.start - 5), mention.start))


def is_operand(text: str, mention: Mention) -> bool:
    """Whether it is a term of a formula, as in "P × (1 + r)", and so no claim of its own."""
    return bool(
        _OPERATOR_BEFORE.search(text, max(0, mention.start - 8), mention.start)
        or _OPERATOR_AFTER.match(text, mention.end)
    )
