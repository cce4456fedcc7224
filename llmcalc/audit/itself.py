"""Checks a report against itself. No model is asked."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from llmcalc.audit.blocks import Block, Piece, TableBlock, TextBlock
from llmcalc.audit.claims import claims_in
from llmcalc.audit.matrix import Found, Matrix, Strip, matrices_of, strip_of
from llmcalc.audit.phrases import phrase_ties
from llmcalc.audit.quoted import Placed, quoted_ties, shared_cell_ties
from llmcalc.audit.rates import rate_ties
from llmcalc.audit.sentences import claim_ties, repeat_ties
from llmcalc.audit.series import Indexed, indexed
from llmcalc.audit.stated import Stated, read_figures
from llmcalc.audit.ties import Tie
from llmcalc.audit.totals import total_ties
from llmcalc.audit.wording import When, filled, periods_of, terms_of, without
from llmcalc.events import Emit, Progress

# A heading of these alone says nothing of what the figures under it are about.
ANY_SECTION = terms_of(
    "summary executive overview highlights results key introduction conclusion conclusions report"
    " review performance commentary analysis discussion update figures numbers findings headline"
    " headlines takeaways background details notes glance management business points closing"
    " remarks annual quarterly monthly metrics trading wrap-up recap"
)
_TOTAL = re.compile(r"(?:grand |sub-?)?total\b", re.I)
_LONG_REPORT = 2000  # blocks


@dataclass
class Examined:
    figures: list[Stated] = field(default_factory=list)
    ties: list[Tie] = field(default_factory=list)
    claims: list[Placed] = field(default_factory=list)
    tables: list[Indexed] = field(default_factory=list)
    headings: dict[Piece, tuple[str, ...]] = field(default_factory=dict)  # outermost first


def examine(blocks: Sequence[Block], emit: Emit) -> Examined:
    found = read_figures(blocks)
    examined = Examined()
    headings: list[tuple[int, TextBlock]] = []
    for place, block in enumerate(blocks):
        if len(blocks) > _LONG_REPORT and place % 100 == 0:
            emit(Progress("checking", place, len(blocks)))
        if isinstance(block, TextBlock) and block.style == "heading":
            headings = [*(h for h in headings if h[1].level < block.level), (place, block)]
        over = [heading.piece for _, heading in headings]
        section = headings[-1][0] if headings else -1
        when: When = frozenset()
        for piece in over:
            when = filled(strip_of([piece], found).when, when)
        matrices = list(_matrices(blocks, place, found, over, when))
        for matrix in matrices:
            examined.ties += (*total_ties(matrix), *rate_ties(matrix))
            cells = [cell for row in matrix.rows for cell in row.cells if cell and not cell.is_dash]
            examined.headings |= {cell.piece: tuple(piece.text for piece in over) for cell in cells}
            if isinstance(block, TableBlock):
                examined.tables.append(indexed(matrix, place, section))
                examined.figures += cells
        if isinstance(block, TextBlock) and block.piece in found and found[block.piece].figures:
            piece = block.piece
            about = frozenset().union(
                *(strip_of([p], found).terms for p in over[1:] if p is not piece)
            )
            examined.headings[piece] = tuple(
                heading.text for heading in over if heading is not piece
            )
            examined.figures += found[piece].figures
            examined.ties += phrase_ties(piece, found[piece])
            for claim in claims_in(piece, found[piece]):
                claim.likely_when = claim.likely_when or when
                examined.claims.append(Placed(claim, place, section, about - ANY_SECTION))
                examined.ties += claim_ties(claim)
        elif isinstance(block, TableBlock):
            examined.figures += _in_words(block, found, matrices)
    examined.ties += quoted_ties(examined.claims, examined.tables)
    examined.ties += shared_cell_ties(examined.tables)
    quoted = {tie.target for tie in examined.ties if tie.basis == "quoted" and tie.holds}
    examined.ties += repeat_ties([(p.claim, p.heading) for p in examined.claims], quoted)
    order = {piece: number for number, piece in enumerate(found)}
    examined.figures.sort(key=lambda figure: (order[figure.piece], figure.start))
    if len(blocks) > _LONG_REPORT:
        emit(Progress("checking", len(blocks), len(blocks)))
    return examined


def _matrices(
    blocks: Sequence[Block], place: int, found: Found, over: list[Piece], when: When
) -> Iterator[Matrix]:
    block = blocks[place]
    caption = over[-1].text if over else ""
    if isinstance(block, TextBlock):
        yield from _totalled_list(blocks, place, found)
        return
    above, title = blocks[place - 1] if place else None, ""
    if isinstance(above, TextBlock) and above.style == "text":
        sentence = re.split(r"(?<=[.!?]) (?=[A-Z])", above.piece.text)[-1]
        if not sentence.endswith(".") or not found[above.piece].figures:
            periods = periods_of(above.piece.text, found[above.piece].mentions)
            title = sentence.rstrip(".:")
            caption += f" {without(above.piece.text, periods)[-len(sentence) :]}"
            if len(periods) == 1 and not sentence.endswith("."):
                when = filled(periods[0].when, when)
    for matrix in matrices_of(block, found, caption, when):
        matrix.title = f"{title} {matrix.title}".strip()
        yield matrix


def _totalled_list(blocks: Sequence[Block], end: int, found: Found) -> Iterator[Matrix]:
    """Lines such as "Rent: $1,200" that end in a total are a table of one column."""
    rows: list[Strip] = []
    caption = ""
    following = blocks[end + 1] if end + 1 < len(blocks) else None
    if isinstance(following, TextBlock) and _TOTAL.match(following.piece.text):
        return  # the next line's list takes this one in
    for place in range(end, -1, -1):
        block = blocks[place]
        if not isinstance(block, TextBlock) or block.piece not in found:
            break
        text = block.piece.text
        amounts = [f for f in found[block.piece].figures if f.measured == "amount"]
        is_entry = len(amounts) == 1 and (rows or _TOTAL.match(text))
        label = text[: amounts[0].start] if is_entry else ""
        is_labelled = re.search(r"[:–—=-] ?\Z", label) or block.style == "item"
        if not (is_entry and is_labelled) or len(text.split()) > 12:
            caption = text
            break
        label = label.rstrip(":–—=- ") or text[amounts[0].end :]
        shares = [f for f in found[block.piece].figures if f.measured == "percent"]
        cells = [amounts[0], shares[0] if len(shares) == 1 else None]
        rows.insert(0, Strip(label, terms_of(label), frozenset(), cells))
    if len(rows) > 2:
        columns = [
            Strip(label, frozenset(), frozenset(), [row.cells[place] for row in rows])
            for place, label in enumerate(("", "%"))
        ]
        columns[1].is_percent = True
        yield Matrix(rows, columns, caption, frozenset(), None)


def _in_words(block: TableBlock, found: Found, matrices: list[Matrix]) -> Iterator[Stated]:
    """The amounts among a table's words. They are listed, so that none goes unmentioned."""
    taken = {cell for matrix in matrices for row in matrix.rows for cell in row.cells}
    for piece in dict.fromkeys(cell for row in block.rows[1:] for cell in row):
        for figure in found[piece].figures:
            is_amount = (
                figure.currencies
                or figure.measured != "amount"
                or figure.power
                or "," in figure.text
            )
            if figure not in taken and is_amount:
                yield figure
