"""The figures that a report states. Each is an interval: half a last digit each way."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal
from typing import Literal

from llmcalc.audit.blocks import Block, Piece, TextBlock, pieces_of
from llmcalc.core.currencies import CURRENCY_SIGNS
from llmcalc.figures.arithmetic import last_nonzero_place, last_place, shifted
from llmcalc.figures.finder import plain_figures_in
from llmcalc.figures.mention import Mention
from llmcalc.figures.periods import is_year
from llmcalc.figures.units import currencies_of
from llmcalc.tracing.bounds import stated_bound
from llmcalc.tracing.context import is_hedged

Measured = Literal["amount", "percent", "points"]

_PLAIN = str.maketrans("\u00a0\u2009\u202f\u2010\u2011\u2012\u200b\0", "   ---  ")
_MOST_DIGITS = 24  # a longer number is a code
_HEDGE_ROOM = Decimal("0.05")
_POINTS = re.compile(r" ?(?:pp|p?pts?|(?:percentage )?points?|p\.p\.)(?!\w)")
_BASIS_POINTS = re.compile(r" ?(?:bps?|basis points?)\b")
_REFERENCE = re.compile(
    r"""(?: \b(?i:notes?|pages?|pp?\.|tables?|figures?|fig\.|sections?|items?|chapters?|exhibits?
        |appendix|slides?|no\.|number|version|phase|tier|level|grade|article|clause|form|week|topic
        |invoice|ref\.?|suite|room|tel\.?|phone|series|class|rule|top|bottom):?\ \#?
      | \b(?:ASC|ASU|IFRS|IAS|ISO|AASB|FRS|SFAS|SAB|FY|Q[1-4]|H[12])\)?\ | [#^§] | [A-Za-z]- )\Z""",
    re.VERBOSE,
)
_NAMING = re.compile(
    r"(?:st|nd|rd|th|s|[A-Z]\w*)\b|-[A-Za-z ]| (?:months|weeks) (?:end|to\b)|\([a-z]\)"
)
_THOUSANDS = re.compile(r"^\D*000")
_OPENS = re.compile(rf"\( ?(?:[A-Z]{{0,3}}[{CURRENCY_SIGNS}]|[A-Z]{{3}})? ?\Z|[▼↓] ?\Z")
_AROUND_A_CELL = re.compile(
    rf"(?:[\s()+*†‡~≈%▲▼↑↓{CURRENCY_SIGNS}]|[A-Z]{{1,3}}(?![A-Za-z]))*\0"
    rf"(?:\(\w\)|(?!\(\+?\0)[\s()*†‡%▲▼↑↓{CURRENCY_SIGNS}]|\[\^?\w\]|\^\S+|[¹²³⁴-⁹])*+"
    r"(?:[A-Za-z]{1,7}\.?\)?)?(?: ?\(\+?\0\))?"
)


@dataclass(eq=False, slots=True)
class Stated:
    """`value` has the figure's own scale: 1,200,000 for "1.2m", but 27 for "27%"."""

    piece: Piece
    start: int
    end: int
    value: Decimal
    half: Decimal  # half of its last digit
    measured: Measured = "amount"
    currencies: frozenset[str] = frozenset()
    power: int = 0  # of the scale that is written with it
    name: str = ""  # what its table calls it
    play: Decimal = Decimal(0)  # how much further than `half` "about 300" may be off in a sum
    room: Decimal = Decimal(0)  # and how far it, or "$260,000", may be from a figure that it quotes
    bound: int = 0  # 1 for "over 300", and -1 for "under 300"

    @property
    def text(self) -> str:
        return self.piece.text[self.start : self.end]

    @property
    def line(self) -> int | None:
        return self.piece.line_at(self.start)

    @property
    def digits(self) -> str:
        """Those that are written, without zeros at the start."""
        return "".join(map(str, self.value.as_tuple().digits))

    @property
    def precision(self) -> int:
        """How many digits tell: two for 1,200, and three for 12.0."""
        has_decimals = last_place(self.value) < self.power
        return len(self.digits if has_decimals else self.digits.rstrip("0"))

    @property
    def is_dash(self) -> bool:
        """Whether it is a table's dash for nothing, which is counted but is no figure."""
        return not self.half

    def is_like(self, other: "Stated") -> bool:
        return self.measured == other.measured and self.currencies == other.currencies

    def rounded(self, value: Decimal) -> Decimal:
        """To this figure's last place, but to two digits at least."""
        place = min(
            (self.half * 2).adjusted(),
            value.adjusted() - 1 if abs(value) < self.half * 2 and value else 99,
        )
        return value.quantize(Decimal(1).scaleb(place), ROUND_HALF_UP)

    def written_like(self, value: Decimal) -> str:
        """Another value with this figure's currency, scale and decimals."""
        digits = f"{abs(shifted(self.rounded(value), -self.power)):,f}"
        places = "." in digits
        sign = "-" if value < 0 and digits.strip("0.,") else ""
        own = re.fullmatch(r"(\D*?)\.?\d(?:[\d.,'’ ]*\d)?(\D*)", self.text)
        before, after = (re.sub(r"[-−–+()]", "", p) for p in own.groups()) if own else ("", "")
        if re.search(r"\d,\d\d?(?!\d)", self.text) or (
            not places and re.search(r"\d\.\d{3}", self.text)
        ):
            digits = digits.translate(str.maketrans(".,", ",."))
        return f"{sign}{before}{digits}{after}".strip()


@dataclass
class PieceFigures:
    mentions: list[Mention] = field(default_factory=list)  # with the dates and years
    figures: list[Stated] = field(default_factory=list)
    is_number: bool = False  # a cell that holds a figure, and perhaps its share, but no words


def read_figures(blocks: Sequence[Block]) -> dict[Piece, PieceFigures]:
    """The text is read in one go, so that all of it settles whether 1.250 has a decimal mark."""
    found: dict[Piece, PieceFigures] = {}
    prose = {block.piece for block in blocks if isinstance(block, TextBlock)}
    for block in blocks:
        if not (isinstance(block, TextBlock) and block.style == "code"):
            found |= {piece: PieceFigures() for piece in pieces_of(block)}
    # The mark keeps a date or a range from reaching across two cells.
    whole = "".join(f"{piece.text}¦\n" for piece in found).translate(_PLAIN)
    mentions = iter(plain_figures_in(whole))
    mention, start = next(mentions, None), 0
    for piece, entry in found.items():
        end = start + len(piece.text)
        while mention and mention.start < end:
            entry.mentions.append(
                mention._replace(start=mention.start - start, end=mention.end - start)
            )
            mention = next(mentions, None)
        if entry.mentions:
            text = whole[start:end]
            entry.is_number = piece not in prose and _is_number(text, entry.mentions)
            read = _in_a_cell if entry.is_number else _in_prose
            entry.figures = list(read(piece, text, entry.mentions))
        start = end + 2
    return found


def _is_number(text: str, mentions: list[Mention]) -> bool:
    first, last = mentions[0], mentions[-1]
    if not isinstance(first.value, Decimal) or _THOUSANDS.search(first.text):
        return False  # £000 is a heading
    if re.match(r"(?:19|20)\d\d +[%A-Za-z]|[A-Z]+ \(?[\d.,]+ ?%", text):
        return False  # and so are "2024 Sales" and "VAT (20%)"
    rest = f"{text[: first.start]}\0{text[first.end :]}"
    if last is not first and last.text.endswith("%"):
        rest = f"{text[: first.start]}\0{text[first.end : last.start]}\0{text[last.end :]}"
    return bool(_AROUND_A_CELL.fullmatch(rest))


def _in_a_cell(piece: Piece, text: str, mentions: list[Mention]) -> Iterator[Stated]:
    if figure := _stated(piece, text, mentions[0], None):
        if opens := _OPENS.search(text, 0, figure.start):
            figure.value, figure.start = -abs(figure.value), opens.start()
            closes = re.compile(r"\D{0,4}?\)").match(text, figure.end)
            figure.end = closes.end() if closes else figure.end
            if unit := _BASIS_POINTS.match(text, figure.end):
                figure.value, figure.half = figure.value.scaleb(-2), figure.half.scaleb(-2)
                figure.measured, figure.power, figure.end = "points", -2, unit.end()
        if mark := re.compile(" ?%").match(text, figure.end):
            figure.measured, figure.end = "percent", mark.end()
        yield figure
        shares = (m for m in mentions[1:] if m.text.endswith("%"))
        yield from filter(None, (_stated(piece, text, share, None) for share in shares))


def _in_prose(piece: Piece, text: str, mentions: list[Mention]) -> Iterator[Stated]:
    for mention, following in zip(mentions, [*mentions[1:], None], strict=True):
        if _is_a_name(text, mention) or not (figure := _stated(piece, text, mention, following)):
            continue
        if re.fullmatch(rf"[{CURRENCY_SIGNS}]\(", text[max(figure.start - 2, 0) : figure.start]):
            figure.start, figure.value = figure.start - 2, -figure.value
        if figure.value and mention.text[-1].isalpha() and not re.search(r"\d", mention.text):
            figure.room = figure.play = abs(figure.value) * _HEDGE_ROOM  # "two hundred"
        elif figure.value:
            zeros = last_nonzero_place(figure.value) - last_place(figure.value)
            has_decimals = last_place(figure.value) < figure.power
            hedged = is_hedged(text, mention)
            if zeros > (0 if hedged else 1) and not has_decimals:
                figure.room = min(figure.half * 10**zeros, abs(figure.value) / 10)
            if hedged:
                figure.room = figure.play = max(figure.room, figure.half * 2)
            elif zeros > 2:
                figure.play = min(figure.room, figure.half * 1000, abs(figure.value) / 200)
        if bound := stated_bound(text, mention):
            figure.bound = 1 if bound.is_lower else -1
        yield figure


def _is_a_name(text: str, mention: Mention) -> bool:
    """A year, a reference or a footnote's mark."""
    if not re.fullmatch(r"[\d./]+", mention.text):
        return bool(text.startswith(" months end", mention.end) or _THOUSANDS.search(mention.text))
    if is_year(mention) or mention.readings[0].sense or re.match(r"0\d", mention.text):
        return True
    before, after = text[max(0, mention.start - 12) : mention.start], text[mention.end :]
    is_mark = len(mention.text) < 3 and before.endswith("(") and after.startswith(")")
    is_mark |= not before and bool(re.match(r"[.)]? [A-Z]", after)) and len(mention.text) < 5
    is_mark |= before.endswith(". ") and after.startswith(". ") and len(mention.text) < 3
    ends_a_year = re.search(r"\d{4}[-–/]\Z", before)
    return bool(is_mark or ends_a_year or _REFERENCE.search(before) or _NAMING.match(after))


def _stated(piece: Piece, text: str, mention: Mention, following: Mention | None) -> Stated | None:
    value, last = mention.value, mention.readings[-1].value
    if not isinstance(value, Decimal) or not isinstance(last, Decimal):
        return None
    if len(mention.text) > 40 or max(abs(value.adjusted()), len(str(value))) > _MOST_DIGITS:
        return None
    start, end = mention.start, mention.end
    measured: Measured = "amount"
    power = 0
    if mention.readings[0].sense == "ratio":
        value = value.scaleb(2)
        measured = "points" if _POINTS.search(mention.text) else "percent"
    elif unit := _BASIS_POINTS.match(text, end):
        value, power, measured, end = value.scaleb(-2), -2, "points", unit.end()
    elif not mention.text[-1].isalpha() and (unit := _POINTS.match(text, end)):
        measured, end = "points", unit.end()
    elif mention.parts and mention.text[-1].isalpha():
        bare = mention.parts[-1].value
        power = last_place(value) - last_place(bare) if isinstance(bare, Decimal) else 0
    elif last != value and value:
        shift = last.adjusted() - value.adjusted()
        is_range = following and following.start - end < 7 and isinstance(following.value, Decimal)
        if text[end : end + 1] in ("m", "b"):
            value, power, end = last, shift, end + 1
        elif is_range and following and isinstance(following.value, Decimal):
            # "From 1.5 to 2 million" shares its scale, and "from 900 to 1.2 million" does not.
            if abs(last.adjusted() - following.value.adjusted()) < 2 and shift == -2:
                measured = "percent"
            elif abs(last.adjusted() - following.value.adjusted()) < 2:
                value, power = last, shift
        elif shift == 3:  # 1.250 in a language that groups with points
            value = last
    currencies = currencies_of(mention, text)
    half = Decimal(5).scaleb(last_place(value) - 1)
    return Stated(piece, start, end, value, half, measured, currencies, power)
