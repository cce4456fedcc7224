"""The shapes of a query: a value, a value for each group, a ranking, a share and a comparison."""

import re
from collections.abc import Sequence
from dataclasses import replace

from llmcalc.core.question import Cue, Ranking, Words
from llmcalc.providers.modes.worksheet.grammar import english, measures
from llmcalc.providers.modes.worksheet.grammar.balances import asked_balance, last_row
from llmcalc.providers.modes.worksheet.grammar.conditions import (
    Filter,
    all_of,
    alternatives,
    number_filter,
)
from llmcalc.providers.modes.worksheet.grammar.draft import (
    LabelledQuery,
    QueryDraft,
    alias_of,
    is_highest,
)
from llmcalc.providers.modes.worksheet.grammar.groups import Group, groups_of, time_group
from llmcalc.providers.modes.worksheet.grammar.measures import Aggregate, RowValue
from llmcalc.providers.modes.worksheet.grammar.request import Request
from llmcalc.providers.modes.worksheet.grammar.wording import OutsideGrammarError, words_of
from llmcalc.tables.named import singular

_FUNCTIONS = {"mean": "avg", "median": "median", "total": "sum"}


def compose(request: Request) -> LabelledQuery:
    return _Composer(request).query()


class _Composer:
    def __init__(self, request: Request) -> None:
        self._request, self._wording = request, request.wording
        groups = groups_of(request)
        self._draft = QueryDraft(request, groups, [*request.filters, *self._threshold_filters()])

    def query(self) -> LabelledQuery:
        request = self._request
        kinds = {measure.kind for measure in request.measures}
        pair = next((same for same in alternatives(self._draft.filters) if len(same) == 2), None)
        is_share = "share" in kinds or request.says(english.PERCENT) or request.says(english.RATE)
        compares = (english.DIFFERENCE, english.CHANGE, english.RATIO)
        if kinds >= {"mean", "median"}:
            raise OutsideGrammarError
        if pair and self._asks_which(pair):
            query = self._side_by_side(pair)
        elif any(map(request.says, compares)) and not self._has_two_values():
            query = self._compared(pair, is_relative=bool(is_share))
        elif request.says(english.MORE) or Cue.YES_OR_NO in self._wording.question.cues:
            raise OutsideGrammarError
        elif self._has_two_values():
            query = self._of_two_values(is_share=bool(is_share))
        elif is_share:
            query = self._share()
        else:
            query = self._plain()
        if any(named.is_strong and self._matters(named) for named in self._wording.named):
            raise OutsideGrammarError
        return query

    def _matters(self, named: Words) -> bool:
        """Whether the query would be wrong without a column that is named. "Orders" is not."""
        harmless = (english.ROWS, english.ANY_VALUE, english.MONEY)
        columns = next(n.columns for n in self._wording.named if n == named)
        is_date = all(column.role == "date" for column in columns)
        is_tested = any(one.tested == c.name for one in self._draft.filters for c in columns)
        is_noun = self._request.is_qualified(named) and columns[0].role in ("label", "id")
        return not (
            is_date or is_tested or is_noun or any(p.fullmatch(named.text) for p in harmless)
        )

    def _threshold_filters(self) -> list[Filter]:
        filters = []
        for amount in self._request.thresholds:
            value = measures.threshold_value(self._request, amount)
            if self._wording.question.negates(amount):
                raise OutsideGrammarError
            filters.append(number_filter(amount, value.sql, value.label))
        return filters

    def _plain(self) -> LabelledQuery:
        request, ranking = self._request, self._request.ranking
        names_a_value = measures.named_numbers(request) or any(
            map(request.says, (english.HOW_MUCH, english.MONEY_NOUN, english.UNITS, english.NET))
        )
        asks_which = any(group.is_asked for group in self._draft.groups)
        if asks_which and any(one.is_bound for one in self._draft.filters) and not ranking:
            raise OutsideGrammarError  # the bound may be on each row, or on each group's total
        if not self._draft.groups and request.date and (balance := asked_balance(request)):
            self._wording.named.clear()
            return self._draft.select(balance.name, "closing balance", last_row(request.date))
        if ranking and ranking.text.lower() in english.IN_TIME:
            return self._earliest_or_latest(ranking)
        if ranking and not self._draft.groups:
            return self._extreme(ranking)
        if asks_which and not (ranking or request.measures or names_a_value):
            columns = ", ".join(group.selected for group in self._draft.groups)
            return self._draft.select(
                f"DISTINCT {columns}", self._draft.groups[0].label, "ORDER BY 1"
            )
        if ranking and self._is_of_single_rows(ranking):
            return self._extreme(ranking)
        is_sum = names_a_value or request.says(english.MONEY_VERB)
        is_tally = self._draft.groups and request.says(english.ROWS)
        if not (ranking or request.measures or is_sum or is_tally):
            raise OutsideGrammarError
        divisor = self._divisor()
        aggregate = self._aggregate(is_divided=bool(divisor))
        if divisor:
            sql = f"{aggregate.sql()} / count(DISTINCT {divisor.sql})"
            label = f"average {aggregate.label.removeprefix('total ')} per {divisor.label}"
            return self._draft.for_groups(sql, label)
        return self._draft.for_groups(aggregate.sql(), aggregate.label)

    def _divisor(self) -> Group | None:
        """The "day" of "average sales per day": a total, spread over the days."""
        spread = [group for group in self._draft.groups if group.divides]
        if not self._request.measure("mean"):
            return None
        if not spread:
            return self._whole_of_rows()
        self._draft.groups.remove(spread[0])
        named = [c for n in measures.named_numbers(self._request) for c in n.columns]
        if any(english.LEVEL_HEADING.search(column.name.replace("_", " ")) for column in named):
            self._draft.groups.append(spread[0])
            return None
        return spread[0]

    def _whole_of_rows(self) -> Group | None:
        """The average order is of orders, and one may have several rows."""
        request = self._request
        named = [c for n in measures.named_numbers(request) for c in n.columns]
        if any(english.LEVEL_HEADING.search(column.name.replace("_", " ")) for column in named):
            return None
        for one in self._wording.named:
            if one.is_strong and one.columns[0].role == "id" and english.ROWS.fullmatch(one.text):
                return Group(one.columns[0].name, singular(one.text.lower()))
        return None

    def _aggregate(self, *, is_divided: bool = False) -> Aggregate:
        aggregate = self._unfiltered_aggregate(is_divided)
        self._draft.tests += filter(None, [aggregate.value.test])
        is_of_groups = aggregate.value.sql.startswith("DISTINCT") and "different" in aggregate.label
        if is_of_groups and any(one.is_bound for one in self._draft.filters):
            raise OutsideGrammarError
        return aggregate

    def _unfiltered_aggregate(self, is_divided: bool) -> Aggregate:
        request, ranking = self._request, self._request.ranking
        if counted := self._counted():
            aggregate = self._count(counted)
            if request.measure("mean", "median") and not is_divided:
                if aggregate.function != "sum":
                    raise OutsideGrammarError
                return replace(aggregate, function="avg" if request.measure("mean") else "median")
            return aggregate
        value = measures.row_value(request)
        asked = request.measure("mean", "median") or request.measure("total")
        if asked or is_divided:
            return Aggregate(_FUNCTIONS[asked.kind] if asked and not is_divided else "sum", value)
        if ranking and not any(group.is_asked for group in self._draft.groups):
            return Aggregate("max" if is_highest(ranking) else "min", value)
        functions = ["avg"] if value.is_level else ["sum"]
        if ranking and not (value.is_aggregated or self._ranks_totals(ranking)):
            functions += ["max" if is_highest(ranking) else "min", "avg"]
        options = {f"{function}({value.sql})": function for function in functions}
        words = f"{ranking.text} {value.label}" if ranking else value.label
        return Aggregate(options[self._wording.choose(words, options)], value)

    def _counted(self) -> Words | None:
        """The words for what is counted, if the question counts."""
        request, ranking = self._request, self._request.ranking
        if count := request.measure("count"):
            return request.object_of(count)
        if request.says(english.BY_COUNT):
            return Words("", 0, 0)
        share = request.measure("share")
        is_of_many = ranking and ranking.text.lower() in ("most", "fewest", "least")
        if share or (ranking and is_of_many and ranking.of):
            words = request.object_of(share or ranking)  # type: ignore[arg-type]
            is_named = any(n.overlaps(words) for n in measures.named_numbers(request))
            values = (english.MONEY_NOUN, english.UNITS, english.NET)
            is_noun = share or (ranking and ranking.of[0].endswith(("s", "people", "men")))
            if is_noun and not (is_named or any(request.says(p, words) for p in values)):
                return words
        rows = request.says(english.ROWS)
        has_value = measures.named_numbers(request) or any(
            map(request.says, (english.MONEY, english.HOW_MUCH, english.UNITS))
        )
        is_typical = request.measure("mean") and not request.times
        if rows and not (has_value or is_typical or ranking or request.measure("total", "median")):
            return words_of(rows)
        return None

    def _count(self, words: Words) -> Aggregate:
        request = self._request
        unit = next((t for t in request.times if words.start <= t.start() < words.end), None)
        if unit and request.date and unit.start() <= words.start + len(" different "):
            group = time_group(unit, request.date)
            return Aggregate("count", RowValue(f"DISTINCT {group.sql}", f"different {unit[0]}"))
        return measures.count_of(request, words)

    def _ranks_totals(self, ranking: Ranking) -> bool:
        """The highest revenue is a total. The highest tip may be one row's."""
        request = self._request
        is_of_amount = ranking.is_standing or ranking.text.lower() in ("most", "least", "fewest")
        is_plural = bool(ranking.of) and ranking.of[-1].endswith("s")
        return is_of_amount or is_plural or bool(request.says(english.MASS_NOUN))

    def _is_of_single_rows(self, ranking: Ranking) -> bool:
        """ "Which city had the largest order?" ranks orders, and not cities."""
        request = self._request
        if request.measures or not any(group.is_asked for group in self._draft.groups):
            return False
        row = request.says(english.ROWS, request.object_of(ranking))
        is_one = row and not row[0].lower().endswith(("s", "people"))
        return bool(is_one or request.says(english.SINGLE))

    def _extreme(self, ranking: Ranking) -> LabelledQuery:
        """The rows that rank first: their value, what labels them, or what they add up to."""
        request = self._request
        if request.says(english.BY_COUNT) or request.measure("count", "share"):
            raise OutsideGrammarError
        value = measures.row_value(request)
        self._draft.tests += filter(None, [value.test])
        is_flow = any(value.sql == column.name for column in self._wording.columns("flow"))
        if is_flow and not value.test and request.says(english.ROWS):  # "the largest transaction"
            value = replace(value, sql=f"abs({value.sql})")
        extreme = Aggregate("max" if is_highest(ranking) else "min", value)
        count = ranking.count or 1
        order = f"ORDER BY {value.sql}{' DESC' if is_highest(ranking) else ''} LIMIT {count}"
        asked = request.measure("mean", "median", "total")
        if count > 1 and (asked or request.says(english.ADDS_UP)):
            rows = self._draft.select(f"{value.sql} AS {alias_of(value.label)}", "", order).sql
            outer = Aggregate(_FUNCTIONS[asked.kind] if asked else "sum", value)
            sql = f"{outer.function}({alias_of(value.label)}) AS {alias_of(outer.label)}"
            label = f"{outer.label} of the {ranking.text}{self._draft.said()}"
            return LabelledQuery(f"SELECT {sql} FROM ({rows})", label)
        if request.measure("mean", "median"):
            raise OutsideGrammarError
        shown = value.sql if value.sql.isidentifier() else f"{value.sql} AS {alias_of(value.label)}"
        if self._draft.groups:
            columns = ", ".join([*(group.selected for group in self._draft.groups), shown])
            return self._draft.select(
                columns, f"{self._draft.groups[0].label} with the {extreme.label}", order
            )
        if count > 1:
            return self._draft.select(shown, extreme.label, order)
        if request.says(english.WHICH_ROW):
            raise OutsideGrammarError
        return self._draft.select(f"{extreme.sql()} AS {alias_of(extreme.label)}", extreme.label)

    def _earliest_or_latest(self, ranking: Ranking) -> LabelledQuery:
        request = self._request
        asks_when = (
            self._draft.groups and self._draft.groups[0].is_date and len(self._draft.groups) == 1
        )
        if not (request.date and (asks_when or request.times)) or request.measures:
            raise OutsideGrammarError
        word = ranking.text.lower()
        label = f"{word} date"
        self._draft.groups = []
        return self._draft.select(
            f"{english.IN_TIME[word]}({request.date.name}) AS {word}_date", label
        )

    def _share(self) -> LabelledQuery:
        """ "What share of March's sales were in cash?": the verb parts the whole from the part."""
        request = self._request
        share = request.measure("share")
        if request.measure("mean", "median"):
            raise OutsideGrammarError
        verb = english.LINKING_VERB.search(self._wording.text, share.end if share else 0)
        candidates = [
            one for one in self._draft.filters if not one.is_period
        ] or self._draft.filters
        if self._draft.groups:
            candidates = [one for one in self._draft.filters if not one.is_period]
        part = [one for one in candidates if verb and share and one.start >= verb.end()]
        if not (part and share and share.of):
            part = alternatives(candidates)[-1 if share and share.of else 0] if candidates else []
        aggregate = self._aggregate() if share else self._count(Words("", 0, 0))
        if aggregate.function not in ("sum", "count"):
            aggregate = replace(aggregate, function="sum")
        label = f"share of {aggregate.value.label}"
        if part:
            self._draft.filters = [one for one in self._draft.filters if one not in part]
            sql = f"100 * {aggregate.sql(all_of(part))} / {aggregate.sql()}"
            label += self._draft.said(part)
        elif self._draft.groups and share:
            sql = f"100 * {aggregate.sql()} / sum({aggregate.sql()}) OVER ()"
        else:
            raise OutsideGrammarError
        if request.ranking and not self._draft.groups:
            raise OutsideGrammarError
        return self._draft.for_groups(sql, label, "percent")

    def _compared(self, pair: Sequence[Filter] | None, *, is_relative: bool) -> LabelledQuery:
        request = self._request
        if not pair or (request.ranking and not self._draft.groups):
            raise OutsideGrammarError
        request.measures = [m for m in request.measures if m.kind != "share"]
        self._draft.filters = [one for one in self._draft.filters if one not in pair]
        aggregate = self._aggregate()
        said = request.says(english.DIFFERENCE) or request.says(english.CHANGE)
        is_change = not request.says(english.DIFFERENCE) and said
        is_reversed = is_change and not re.search(r"(?i)\bcompared|\bvs|versus", self._wording.text)
        new, old = reversed(pair) if is_reversed else pair
        one, other = aggregate.sql(new.sql), aggregate.sql(old.sql)
        between = f"{aggregate.label} between {pair[0].text} and {pair[1].text}"
        if not said or request.says(english.RATIO):
            return self._draft.for_groups(f"{one} / {other}", f"ratio of {between}", "ratio")
        sql = f"{other} - {one}" if said["less"] else f"{one} - {other}"
        if said[0].lower().startswith("differ") and not is_relative:
            sql = f"abs({sql})"
        noun = ("fall" if said["less"] else "change") if is_change else "difference"
        if is_relative:
            return self._draft.for_groups(
                f"100 * ({sql}) / {other}", f"{noun} in {between}", "percent"
            )
        return self._draft.for_groups(sql, f"{noun} in {between}", noun)

    def _asks_which(self, pair: Sequence[Filter]) -> bool:
        request = self._request
        if request.says(english.CHANGE) or request.says(english.DIFFERENCE):
            return False
        is_choice = "or" in self._wording.between(*pair) and request.says(english.MORE)
        return bool(is_choice or request.says(english.SIDE_BY_SIDE))

    def _side_by_side(self, pair: Sequence[Filter]) -> LabelledQuery:
        request = self._request
        if request.measure("share") or len(self._draft.groups) > 1:
            raise OutsideGrammarError
        group = pair[0].group
        if not group:
            raise OutsideGrammarError
        self._draft.groups = [
            Group(group, re.sub(r"name\(.*|\(.*", "", group).replace("_", " "), is_asked=True)
        ]
        if more := request.says(english.MORE):
            after = re.match(r" (\w+)", self._wording.text[more.end() :].lower())
            of = after.groups() if after else ()
            request.ranking = Ranking("most", *more.span(), not more["less"], of=of)
        aggregate = self._aggregate()
        return self._draft.for_groups(aggregate.sql(), aggregate.label)

    def _has_two_values(self) -> bool:
        count = len({named.columns for named in measures.named_numbers(self._request)})
        return count == 2 or (count == 1 and bool(self._request.says(english.OF_REVENUE)))

    def _of_two_values(self, *, is_share: bool) -> LabelledQuery:
        """ "Tips as a share of the bill", or "profit per unit"."""
        request = self._request
        named = measures.named_numbers(request)
        revenue = None if named[1:] else request.says(english.OF_REVENUE)
        joint = ["as"] if revenue else self._wording.between(named[0], named[1])
        kinds = ("median", "count") if "per" in joint else ("mean", "median", "count")
        if request.measure(*kinds) or (request.ranking and not self._draft.groups):
            raise OutsideGrammarError
        values = [measures.value_of(request, one) for one in named[:2]]
        values += [measures.row_value(request)] if revenue else []
        above, below = (Aggregate("sum", value) for value in values)
        if "per" in joint or request.says(english.RATIO):
            label = f"{above.value.label} per {below.value.label}"
            return self._draft.for_groups(f"{above.sql()} / {below.sql()}", label)
        if not is_share or request.says(english.DIFFERENCE) or request.says(english.CHANGE):
            raise OutsideGrammarError
        if "as" not in joint and not set(joint) & {"percent", "percentage", "share"}:
            above, below = below, above  # "What share of the bill is tips?"
        label = f"{above.value.label} as a share of {below.value.label}"
        return self._draft.for_groups(f"100 * {above.sql()} / {below.sql()}", label, "percent")
