"""Reads a paragraph as claims: what is measured, when, and the part that each figure plays."""

import re
from dataclasses import dataclass, field
from typing import Literal

from llmcalc.audit.blocks import Piece
from llmcalc.audit.stated import PieceFigures, Stated
from llmcalc.audit.wording import (
    DOWN,
    MOVED,
    UP,
    Dated,
    Terms,
    When,
    in_time,
    periods_of,
    terms_of,
    without,
)
from llmcalc.figures.clauses import Passage

# In "rose $2, or 25%, to $10 from $8": the change, the growth, the level and the base.
Role = Literal["level", "base", "change", "growth", "share"]

# The patterns read a sentence in which each figure is struck out with ¤, and each period with §.
_HEDGE = r"(?:(?:about|around|almost|just|some|over|under|an?|further|\w+ly|(?:more|less) than) )*"
_SIGN = r"[(+~]?(?:[A-Z]{1,3} ?)?"
_CAUSE = (
    r"due to|driven|because|offset|reflect\w*|result(?:ing|ed)? (?:from|of|in)"
    r"|attributable to (?=an?\b)"
    r"|thanks to|includ\w+|of which|primarily|mainly|largely|partly|partially|despite|helped by"
)
_NEW_CLAUSE = re.compile(rf"\b(?:(?P<cause>{_CAUSE})|while|whereas|but|although|though)\b|•", re.I)
_BREAK = re.compile(
    rf"""[,;:()•—]|\ [-–]\ |\b(?:{_CAUSE.replace(" ", "[ ]")}|and|or|but|while|whereas
      |which|that|as(?!\ (?:of|at))|with|when|compared|versus|vs|against|up|down|was|were|is|are
      |has|have|had|after|before|following|related|relating|\w{{4,}}ing(?=\ (?:the|an?)\b)
      |(?:from|to)(?=\ {_HEDGE.replace(" ", "[ ]")}{_SIGN.replace(" ", "[ ]")}\Z))\b""",
    re.VERBOSE | re.I,
)
_END = rf"\s*{_HEDGE}{_SIGN}\Z"
_TO = re.compile(rf"\b(?:to|reach\w*){_END}", re.I)
_COMPARING = r"compared? (?:to|with)|versus|vs\.?|against|than|relative to|comparison (?:to|with)"
_FROM = re.compile(
    rf"\b(?:(?P<from>from)|{_COMPARING}|(?:up|down) on"
    rf"|on (?:(?:the|last|prior|previous|year|§+) ?)+['’]s){_END}"
    rf"|\(§+ ?[:–-]?{_END}",
    re.I,
)
_FROM_ANOTHER = re.compile(
    rf"\b(?:from|{_COMPARING}) (?P<what>[\w§'’ -]{{1,40}}?)(?: of)?{_END}", re.I
)
_MOVE = re.compile(rf"\b(?:(?P<up>{UP})|(?P<down>{DOWN})|{MOVED})\b(?! than)", re.I)
_FILL = r"(?:[ ,]|\b(?:in|for|during|the|year|on|over|fiscal|quarter|month|yoy)\b|[§-])*"
_MOVES_BY = re.compile(rf"(?:{_FILL}|.*\bby){_END}", re.I)
_MOVE_OF = re.compile(rf".*\b(?:of|was|is){_END}|:{_END}", re.I)
_A_NOUN = re.compile(
    r"(?:in|de)creases?|growth|rise|fall|drop|decline|reduction|change|jump|improvement", re.I
)
_MOVE_AFTER = re.compile(
    r"""\)?\ (?:(?:year|quarter|month)[ -]o\w+[ -]\w+\ |yoy\ |net\ |annual\ |revenue\ |sales\ )?
    (?: (?P<up>increase|rise|growth|jump|higher|more|above|ahead|up(?=\ on)
          |over(?=[.,;]|\ (?:the\ )?(?:budget|plan|target)))
    | (?P<down>decrease|decline|drop|fall|reduction|lower|less|fewer|below|under|behind|short
          |down(?=\ on))
    | improvement|change)\b""",
    re.VERBOSE | re.I,
)
_AGAINST = re.compile(
    rf"\b(?:{_COMPARING}|on|over|above|below|under|behind|(?:ahead|short) of) (?P<what>[\w'’ -]+)",
    re.I,
)
_BASE_PERIOD = re.compile(
    rf"\b(?:{_COMPARING}|from|since|over|above|below|(?:up|down|¤) on)"
    r"(?: (?:the|same|period|corresponding|prior|year|quarter|ended"
    r"|fiscal|in|of|at|for|end|that|months?))* \Z",
    re.I,
)
_STEP = re.compile(
    r"\b(?:(?:last|prior|previous|preceding)[ -](?:fiscal )?(year|quarter|month)"
    r"|(year|quarter|month)"
    r"(?:[ -](?:o(?:n|ver)|to)[ -]\2| earlier| ago| before)|([yqm])/?o?\3)\b",
    re.I,
)
_PREDICATE = re.compile(r"(?:was|were|is|are|has|have|had)\b(?:(?!\band\b)[^,;¤])*")
_WENT = re.compile(r"\b(?:went|gone|goes) from\b")
_LIST_JOINT = re.compile(r",? (?:and |or )?(?:fiscal |[A-Z]{1,3} ?)?")
_RATE_OF = re.compile(r"\ba (?:year|month|week|day|quarter|head)\b(?![ -]on|-)|/", re.I)


@dataclass(eq=False)
class Claim:
    """What one sentence says of one thing."""

    terms: Terms
    sentence: tuple[int, int]
    start: int  # of its clause
    borrowed: Terms = frozenset()  # the words of the clause before, which it may leave unsaid
    topic: Terms = frozenset()  # those of the paragraph so far
    figures: dict[Role, Stated] = field(default_factory=dict)
    when: When = frozenset()
    base_when: When = frozenset()
    likely_when: When = frozenset()  # the paragraph's period, for a sentence that names none
    step: str = ""  # "year" in "up on last year"
    against: Terms = frozenset()  # what it is compared with, if not an earlier period: the budget
    whole: Terms = frozenset()  # what its share is a share of
    moves: dict[Role, tuple[int, int, int]] = field(
        default_factory=dict
    )  # 1 or -1, and the word's span
    units: dict[Role, Terms] = field(default_factory=dict)
    is_plain: bool = True  # not a cause, a part of something else, or hard to read

    def direction(self, role: Role) -> int:
        return self.moves[role][0] if role in self.moves else 0


@dataclass
class _Slot:
    """A figure and the words on each side of it."""

    figure: Stated
    lead: tuple[int, int]
    trail: tuple[int, int]
    when: When = frozenset()
    subject: str | None = None  # its own, in a list that ends with "respectively"
    is_cause: bool = False
    turns: bool = False  # a word such as "while" or "due to" parts it from the figure before
    is_listed: bool = False


def claims_in(piece: Piece, found: PieceFigures) -> list[Claim]:
    periods = periods_of(piece.text, found.mentions)
    text = without(piece.text, periods, "§")
    text = without(text, ((figure.start, figure.end) for figure in found.figures), "¤")
    text = re.sub(r"\b[A-Z]{1,3}(?=¤)|\bup to\b", lambda word: " " * len(word[0]), text)  # US$5
    passage = Passage(piece.text, found.mentions)
    sentences: dict[tuple[int, int], list[Stated]] = {}
    for figure in found.figures:
        sentences.setdefault(passage.sentence_at(figure.start), []).append(figure)
    claims: list[Claim] = []
    for (start, end), figures in sentences.items():
        own = [period for period in periods if start <= period.start < end]
        earlier = [p.when for p in periods if p.end <= start and not _is_base(text, p)]
        reader = _SentenceReader(text, (start, end), own)
        for claim in reader.claims(figures):
            claim.likely_when = earlier[-1] if earlier else frozenset()
            claim.topic = terms_of(text[max(0, start - 400) : start])
            last = claims[-1] if claims else None
            if last and not (claim.terms or claim.borrowed) and last.sentence[1] >= start - 2:
                if _completes(claim, last):
                    last.figures |= claim.figures
                    last.moves |= claim.moves
                    last.sentence = (last.sentence[0], end)
                    continue
                claim.terms, claim.is_plain = last.terms, False  # "This was up 5%"
                claim.likely_when = last.when or last.likely_when
            claims.append(claim)
    return claims


def _completes(claim: Claim, last: Claim) -> bool:
    """ "That is a rise of 25%", after a sentence with the two levels."""
    is_bare = not (claim.when or claim.base_when or claim.against or claim.step)
    is_move = claim.figures.keys() <= {"change", "growth"}
    return is_bare and is_move and last.figures.keys() == {"level", "base"}


def _is_base(text: str, period: Dated) -> bool:
    is_aside = text.endswith("(", 0, period.start) and text.startswith((":", " "), period.end)
    is_aside = is_aside and "¤" in text[period.end : period.end + 6]
    return is_aside or bool(_BASE_PERIOD.search(text, max(0, period.start - 70), period.start))


class _SentenceReader:
    def __init__(self, text: str, sentence: tuple[int, int], periods: list[Dated]) -> None:
        self._text, self._sentence = text, sentence
        self._bases = [period for period in periods if _is_base(text, period)]
        self._periods = [period for period in periods if period not in self._bases]

    def claims(self, figures: list[Stated]) -> list[Claim]:
        claims: list[Claim] = []
        slots = self._slots(figures)
        for slot in slots:
            self._take(slot, claims)
        distinct = {period.when for period in self._periods}
        for number, claim in enumerate(claims):
            start = min(figure.start for figure in claim.figures.values())
            end = self._sentence[1]
            if number + 1 < len(claims):
                end = min(figure.start for figure in claims[number + 1].figures.values())
            bases = [p for p in self._bases if (start if number else 0) <= p.start < end]
            claim.base_when = claim.base_when or (bases[0].when if bases else frozenset())
            if not claim.when and number and claims[0].when:
                claim.when, claim.base_when = claims[0].when, claim.base_when or claims[0].base_when
            elif not claim.when and len(free := distinct - {claim.base_when}) == 1:
                claim.when = free.pop()
            if step := _STEP.search(self._text, *self._sentence):
                claim.step = (step[1] or step[2] or step[3]).lower()[0]
            _put_in_order(claim)
        return claims

    def _slots(self, figures: list[Stated]) -> list[_Slot]:
        text, slots = self._text, []
        start, is_cause = self._sentence[0], False
        for figure, following in zip(figures, [*figures[1:], None], strict=True):
            stop = following.start if following else self._sentence[1]
            cut = _BREAK.search(text, figure.end, stop)
            turns = bool(_NEW_CLAUSE.search(text, start, figure.start))
            for clause in _NEW_CLAUSE.finditer(text, start, figure.start):
                is_cause = bool(clause["cause"]) or (is_cause and clause[0] == "•")
                start = clause.end()
            slot = _Slot(figure, (start, figure.start), (figure.end, cut.start() if cut else stop))
            slot.is_cause, slot.turns = is_cause, turns
            near = [p for p in self._periods if figure.end <= p.start < slot.trail[1]]
            near = near or [p for p in self._periods if start <= p.start < figure.start][-1:]
            start = cut.start() if cut else figure.end
            if not near and (said := _PREDICATE.match(text, start, stop)):
                near = [p for p in self._periods if start <= p.start < said.end()]
                start = near[0].end if near else start
            slot.when = near[0].when if near else frozenset()
            slots.append(slot)
        self._pair_lists(slots)
        return slots

    def _pair_lists(self, slots: list[_Slot]) -> None:
        """Gives each figure of "$5 and $4" its own period or subject."""
        text = self._text
        periods = _runs([(p.start, p.end) for p in self._periods], text)
        for run in _runs([(slot.figure.start, slot.figure.end) for slot in slots], text):
            listed = [slots[place] for place in run]
            if len({slot.figure.measured for slot in listed}) > 1:
                continue
            as_long = [places for places in periods if len(places) == len(run)]
            subjects = re.split(r",? and |, ", text[slice(*listed[0].lead)])[-len(run) :]
            for place, slot in enumerate(listed):
                slot.lead, slot.trail, slot.is_listed = listed[0].lead, listed[-1].trail, True
                if as_long:
                    slot.when = self._periods[as_long[0][place]].when
                else:
                    slot.when = listed[0].when or listed[-1].when
                    slot.subject = subjects[place] if len(subjects) == len(run) else "unknown"

    def _take(self, slot: _Slot, claims: list[Claim]) -> None:
        text, last = self._text, claims[-1] if claims else None
        role, move = self._role(slot, last)
        lead, trail = (text[slice(*span)] for span in (slot.lead, slot.trail))
        against: Terms = frozenset()
        if role == "base" and last and (other := _FROM_ANOTHER.search(lead)):
            against, lead = terms_of(other["what"]) - last.terms, lead[: other.start()]
        elif role in ("change", "growth"):
            reach = re.split(
                r"[;:()¤]|, (?!compared)| and ", text[slot.figure.end : self._sentence[1]]
            )[0]
            if other := _AGAINST.search(reach):
                against, trail = terms_of(other["what"]), trail[: other.start()]
        before, after = terms_of(lead if slot.subject is None else slot.subject), terms_of(trail)
        if _RATE_OF.search(trail):
            after |= {"per"}
        whole, after = (after, frozenset[str]()) if role == "share" else (frozenset(), after)
        goes_on = last is not None and before <= last.terms and not (slot.is_listed or slot.turns)
        if last and goes_on and role == "level" and "level" in last.figures and after <= last.terms:
            role = "base" if slot.when and last.when and slot.when != last.when else role
        if (
            last
            and goes_on
            and role == "level"
            and last.figures.keys() == {"change"}
            and " and " in f" {lead}"
        ):
            role = "change"  # "fell by $2 in 2024 and $3 in 2023"
        is_unit = len(after) == 1 and not re.search(r"[A-Z]|\b(?:in|from|for|at|on)\b", trail)
        is_from = role == "base" and bool(last and last.moves) and lead.strip() == "from"
        is_unit |= is_from and bool(_STEP.search(trail))
        if last and goes_on and role not in last.figures and (after <= last.terms or is_unit):
            claim = last
            claim.terms |= after if role == "level" else frozenset()
        else:
            claim = Claim(before | after, self._sentence, slot.lead[0])
            if last and not before and not slot.turns:
                claim.terms |= (
                    last.terms
                    - last.units.get("level", frozenset())
                    - last.units.get("growth", frozenset())
                )
            claim.borrowed = (last.terms | last.borrowed) if last else frozenset()
            if slot.subject is not None:
                claim.borrowed |= terms_of(lead)
            is_left_over = bool(last and goes_on and not after and not slot.when)
            claim.is_plain = not (slot.is_cause or is_left_over or slot.subject is not None)
            # In "3 options were left out" and "3% lost money", the rest says which ones.
            said = _PREDICATE.match(text, slot.trail[1], self._sentence[1])
            is_some = slot.figure.measured == "percent" or bool(said and terms_of(said[0]))
            claim.is_plain &= bool(before or last or role != "level" or not is_some)
            claims.append(claim)
        claim.figures[role], claim.units[role] = slot.figure, after
        claim.against, claim.whole = claim.against or against, claim.whole or whole
        if move:
            claim.moves[role] = move
        if role == "base":
            own = [p for p in self._bases if slot.lead[0] <= p.start < slot.trail[1]]
            is_own = claim is last or any(
                slot.figure.end <= p.start < slot.trail[1] for p in self._periods
            )
            claim.base_when = own[0].when if own else slot.when if is_own else frozenset()
            claim.when = claim.when or (frozenset() if is_own else slot.when)
        elif role == "level" or not claim.when:
            claim.when = slot.when or claim.when
        if role == "level" and _MOVE.search(lead) and not (move or claim is last):
            claim.is_plain = False  # "higher costs of $5" may be a change or a level

    def _role(self, slot: _Slot, last: Claim | None) -> tuple[Role, tuple[int, int, int] | None]:
        text, figure = self._text, slot.figure
        moved: Role = "growth" if figure.measured == "percent" else "change"
        words = list(_MOVE.finditer(text, *slot.lead))
        word = words[-1] if words else None
        move = _move(word) if word and _is_about(text, word, figure.start) else None
        if base := _FROM.search(text, *slot.lead):
            is_bound = figure.bound and base[0].lower().startswith("than")
            if not is_bound and (last or word or _WENT.search(text, *slot.lead)):
                return "base", move
        elif _TO.search(text, *slot.lead):
            return "level", move
        if after := _MOVE_AFTER.match(text, figure.end):
            return moved, _move(after)
        if figure.measured == "percent" and re.match(r"\)? (?:of|share)\b", text[figure.end :]):
            return "share", None
        if word and _MOVES_BY.fullmatch(text, word.end(), figure.start):
            return moved, move
        if (
            word
            and _A_NOUN.fullmatch(word[0])
            and _MOVE_OF.fullmatch(text, word.end(), figure.start)
        ):
            return moved, move
        if last and _FROM_ANOTHER.search(text, *slot.lead) and not slot.is_cause:
            return "base", move
        if last and not terms_of(text[slice(*slot.lead)]):
            latest = next(reversed(last.figures))
            is_aside = re.fullmatch(
                rf"[ ,]*(?:or |\(){_END}", text[last.figures[latest].end : figure.start]
            )
            if is_aside and latest in ("change", "growth"):
                return moved, last.moves.get(latest)
            if (
                is_aside
                and figure.measured == "percent"
                and last.figures[latest].measured == "amount"
            ):
                is_signed = figure.value < 0 or text[figure.start - 1] == "+"
                return ("growth" if is_signed else "share"), None
        if text.endswith((" +", "(+"), 0, figure.start) or figure.measured == "points":
            return moved, None
        return "level", None


def _is_about(text: str, word: re.Match[str], figure: int) -> bool:
    """In "lower costs lifted profit to $5", the word is about something else."""
    is_verb = word[0].endswith("ed") or word[0] in ("rose", "fell", "grew")
    if _A_NOUN.fullmatch(word[0]) or (is_verb and re.search(r"\bby\b", text[word.end() : figure])):
        return True
    return not terms_of(text[word.end() : figure])


def _move(word: re.Match[str] | None) -> tuple[int, int, int] | None:
    if not word:
        return None
    name = word.lastgroup
    return ({"up": 1, "down": -1}.get(name or "", 0), *word.span(name or 0))


def _runs(spans: list[tuple[int, int]], text: str) -> list[list[int]]:
    """The places of the spans that stand in a list with others."""
    runs: list[list[int]] = []
    for place, (start, _) in enumerate(spans):
        if place and _LIST_JOINT.fullmatch(text, spans[place - 1][1], start):
            runs[-1].append(place)
        else:
            runs.append([place])
    return [
        run for run in runs if len(run) > 1 and "and" in text[spans[run[0]][1] : spans[run[-1]][0]]
    ]


def _put_in_order(claim: Claim) -> None:
    """In "$4 in 2023, against $5 in 2024, a rise of 25%" the level is the second figure."""
    figures = claim.figures
    is_comparable = dict(claim.when).keys() == dict(claim.base_when).keys() and "year" in dict(
        claim.when
    )
    if (
        is_comparable
        and in_time(claim.when) < in_time(claim.base_when)
        and {"level", "base"} <= figures.keys()
    ):
        figures["level"], figures["base"] = figures["base"], figures["level"]
        claim.when, claim.base_when = claim.base_when, claim.when
        claim.is_plain = False
