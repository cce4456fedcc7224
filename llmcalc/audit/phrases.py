"""Shares, sums, products and equations that a sentence writes out."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from llmcalc.audit.blocks import Piece
from llmcalc.audit.stated import PieceFigures, Stated
from llmcalc.audit.ties import HUNDRED, ONE, Form, Tie, is_slip_of
from llmcalc.figures.clauses import Passage

# In a phrase, A and B are the terms and T is their result. % marks a percentage, and ~ a word.
_SHARE_AFTER = r"(?:,? \(|, or |,? which is |,? equal to |, an?~{0,2} rate of )(?:about )?"
_OUT_OF = "~{0,2} (?:out )?of (?:the |our |its |all |a total of )?"
_SALES = "(?:revenues?|sales|turnover)"
_WAS = " (?:of|was|were|is|are|reached|came to|total+ed) "
_PROFIT = f"(?P<kind>(?:gross|net|operating) )?(?:profit|income){_WAS}A"
_MARGIN = ",? (?:giving |for |or |resulting in )?an? (?:(?P=kind)|profit )?margin of T%"
_PHRASES: tuple[tuple[Form, str], ...] = (
    ("ratio", rf"A{_OUT_OF}B~{{0,5}}{_SHARE_AFTER}T%(?:[).,]|\Z)"),
    ("ratio", rf"T%(?: of~{{1,3}})? \(A{_OUT_OF}B"),
    ("ratio", r"A~{0,2}(?:, or | \(|, which is |, )(?:about )?T%\)?,? of (?:the |our |its |a )?"
              r"(?:total )?(?:[a-z]+ of )?B"),
    ("ratio", rf"^(?:out )?of (?:the |our )?B~{{1,3}}, A~{{0,3}}{_SHARE_AFTER}T%(?:[).,]|\Z)"),
    ("ratio", r"B~{1,2}, (?:of wh(?:om|ich) (?=¤ \())?A(?: of (?:them|whom|which)|(?<=ich ¤)"
              r"|(?<=hom ¤)) \(T%\)"),
    ("ratio", f"{_PROFIT} on {_SALES} of B{_MARGIN}"),
    ("ratio", f"{_SALES}{_WAS}B,? (?:and|with) (?:an? )?{_PROFIT}{_MARGIN}"),
    ("sum", f"(?:{_SALES}|income){_WAS}A,? (?:and|while|against|with) (?:total )?"
            f"(?:costs|expenses|spending){_WAS}B, (?:leaving|giving|for|resulting in) "
            "(?:a )?(?:net )?(?:profit of |surplus of )?T"),
    ("product", r"A~{1,2} (?:at|@) B (?:each|apiece|(?:per|an?) [a-z]+)"
                r"(?:, for a total of|,? total+ing| comes? to| =) T"),
    ("product", r"A% of B(?: =| is) T(?:[.,)]|\Z)"),
)  # fmt: skip
_WORD = r"(?: (?!(?:grew|rose|fell)\b)[a-z-]+)"
_UNMARKED = str.maketrans("¤‰", "??")
_OPERATOR = r"[-−+×x*/÷]|plus|minus"
_CHAIN = rf"[¤‰](?: ?(?:{_OPERATOR}) ?[¤‰])+"
_EQUATION = re.compile(
    rf"(?<![-−+×*/÷^)¤‰])(?<![-−+×*/÷^)¤‰] )(?<!\bx )(?<!\bof )"
    rf"(?:(?P<left>{_CHAIN}) ?[=≈] ?(?P<right>[¤‰])"
    rf"(?! ?(?:{_OPERATOR}|\^) ?\(?[¤‰\d])|(?P<outside>[¤‰]) \((?P<inside>{_CHAIN})\))"
)
_MADE_OF = re.compile(
    r"[^.;]{0,50}?(?:\b(?P<sure>compris\w+|consist\w+ of|made up of|split (?:between|into|as)"
    r"|broken down (?:as|into))|includ\w+|of which|with|:|\()[^.;]{0,60}"
)
_IN_ALL = re.compile(
    r".*\b(?:for|making|giving|bringing|gives|or) (?:a|the) (?:combined |grand )?total (?:of|to) \Z"
    r"|.*, total+ing \Z"
)
_SOME = re.compile(
    r"\b(?:primarily|mainly|mostly|largely|principally|chiefly|partly|in part|among|other"
    r"|rest|remainder|offset|less|net of|each|per)\b"
)
_OPERATORS: dict[str, tuple[Form, int]] = {
    "+": ("sum", 1), "plus": ("sum", 1), "-": ("sum", -1), "−": ("sum", -1), "minus": ("sum", -1),
    "×": ("product", 1), "x": ("product", 1), "*": ("product", 1),
    "/": ("ratio", 1), "÷": ("ratio", 1),
}  # fmt: skip


def phrase_ties(piece: Piece, found: PieceFigures) -> Iterator[Tie]:
    passage = Passage(piece.text, found.mentions)
    sentences: dict[tuple[int, int], list[Stated]] = {}
    for figure in found.figures:
        sentences.setdefault(passage.sentence_at(figure.start), []).append(figure)
    for (start, end), figures in sentences.items():
        if len(figures) < 3:
            continue
        gaps = [piece.text[a.end : b.start] for a, b in pairwise(figures)]
        gaps.append(piece.text[figures[-1].end : end])
        # The sentence's shape has ¤ for each amount and ‰ for each percentage.
        shape, at = piece.text[start : figures[0].start].lstrip().translate(_UNMARKED), {}
        for figure, gap in zip(figures, gaps, strict=True):
            at[len(shape)] = figure
            shape += ("‰" if figure.measured == "percent" else "¤") + gap.translate(_UNMARKED)
        yield from _phrases(shape, at)
        yield from _equations(shape, at)
        yield from _sums(figures, gaps)


@cache
def _pattern(phrase: str) -> re.Pattern[str]:
    roles = re.sub(r"([ABT])(%?)", lambda m: f"(?P<{m[1]}>{'‰' if m[2] else '¤'})", phrase)
    return re.compile(roles.replace("~", _WORD), re.I)


def _phrases(shape: str, at: dict[int, Stated]) -> Iterator[Tie]:
    for form, phrase in _PHRASES:
        for found in _pattern(phrase).finditer(shape):
            a, b, target = (at[found.start(role)] for role in "ABT")
            if form == "product":
                factor = 1 / HUNDRED if a.measured == "percent" else ONE
                yield Tie(form, target, (a, b), factor=factor, basis="sentence", counts=True)
            elif a.is_like(b) and form == "sum":
                yield Tie(form, target, (a, b), (1, -1), basis="sentence")
            elif a.is_like(b):
                yield Tie(form, target, (a, b), factor=HUNDRED, basis="sentence")


def _equations(shape: str, at: dict[int, Stated]) -> Iterator[Tie]:
    """Those with one kind of operation, such as 12 × $40 = $480, or $480 (12 × $40)."""
    for found in _EQUATION.finditer(shape):
        side = "left" if found["left"] else "inside"
        terms = [at[place] for place in range(*found.span(side)) if place in at]
        result = at[found.start("right" if found["left"] else "outside")]
        steps = [_OPERATORS[sign] for sign in re.findall(_OPERATOR, found[side])]
        form = steps[0][0]
        percents = [figure.measured == "percent" for figure in (result, *terms)]
        if any(other != form for other, _ in steps):
            continue
        if form == "sum" and len(set(percents)) == 1:
            tie = Tie(form, result, terms, [1, *(weight for _, weight in steps)], basis="sentence")
        elif form == "product" or (form == "ratio" and len(terms) == 2 and not any(percents[1:])):
            factor = HUNDRED ** (percents[0] - sum(percents[1:]))
            tie = Tie(form, result, terms, factor=factor, basis="sentence", counts=True)
        else:
            continue
        # In "$20 ($15 - $25)" the brackets hold a range, and in "5 (2 x 4)" a size.
        tie.is_sure = side == "left" or (tie.computed > 0 and bool(result.currencies))
        yield tie


def _sums(figures: list[Stated], gaps: list[str]) -> Iterator[Tie]:
    """ "$10, made up of $6 and $4", and "$6 and $4, for a total of $10"."""
    for place, total in enumerate(figures):
        made_of = _MADE_OF.fullmatch(gaps[place])
        if place > 1 and _IN_ALL.fullmatch(gaps[place - 1]):
            parts, words, is_sure = figures[:place], gaps[:place], True
        elif made_of:
            parts, words, is_sure = figures[place + 1 :], gaps[place:], bool(made_of["sure"])
        else:
            continue
        is_listed = all(
            re.search(r",|\band\b|\bplus\b", gap) for gap in words[made_of is not None : -1]
        )
        if len(parts) > 1 and is_listed and all(total.is_like(part) for part in parts):
            tie = Tie("sum", total, parts, basis="sentence")
            is_whole = not _SOME.search(" ".join(words)) and (not made_of or " and " in words[-2])
            is_slip = any(
                len(f.digits) > 2
                and is_slip_of(f, tie.solved_for(f) or ONE)
                and total.value < tie.computed < 2 * total.value
                for f in tie.figures
            )
            tie.is_sure = is_whole and (is_sure or is_slip)
            if tie.is_sure or not tie.gap or (tie.holds and len(total.digits) > 2):
                yield tie
