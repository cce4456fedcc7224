"""The catalogue of SQL functions: what each does to rows, to units and to exactness.

To add a function, add a line to `_CATALOGUE`. One that is not listed works on single rows, and
gives a value with no known unit. Names that start with _ belong to the rewrites in `tables/sql`.
"""

from dataclasses import dataclass
from enum import Enum, auto


class RowEffect(Enum):
    EACH = auto()  # one value from one row
    GROUP = auto()  # one value from many rows
    WINDOW = auto()  # one value for each row, from the rows around it
    EXPANDS = auto()  # many rows from one


class UnitRule(Enum):
    UNKNOWN = auto()
    PICKED = auto()  # it gives one of its first argument's own values
    FIRST = auto()  # that of its first argument
    SHARED = auto()  # that which all its arguments have
    COUNT = auto()
    RATIO = auto()


class Exactness(Enum):
    KEPT = auto()  # as exact as its arguments
    WHOLE = auto()  # an exact whole number, whatever its arguments
    FLOAT = auto()  # may be inexact, though its arguments are exact
    CUT = auto()  # a DECIMAL whose last place was rounded
    ESTIMATE = auto()


@dataclass(frozen=True)
class SqlFunction:
    rows: RowEffect = RowEffect.EACH
    unit: UnitRule = UnitRule.UNKNOWN
    exactness: Exactness = Exactness.KEPT
    jumps: bool = False  # a small change in its arguments can make a large one in its value
    rounds: bool = False
    quiet: bool = False  # it adds no floating-point noise of its own
    settings: tuple[int, ...] = ()  # the arguments that are positions, widths or formats


# Each name, then its other spellings. A `Call` always has the first.
_SYNONYMS = """avg mean, count count_star, count_if countif, first arbitrary, arg_max max_by argmax,
    arg_min min_by argmin, list array_agg, string_agg group_concat listagg, stddev_samp stddev,
    var_samp variance, quantile_disc quantile percentile_disc, quantile_cont percentile_cont,
    ceil ceiling, trunc truncate, round_even roundbankers, power pow, coalesce ifnull,
    substring substr, lower lcase, upper ucase, date_trunc datetrunc, date_part datepart,
    date_diff datediff, fsum sumkahan kahan_sum, dense_rank rank_dense, unnest unlist"""
SPELLINGS = {name: names[0] for names in map(str.split, _SYNONYMS.split(",")) for name in names}

_GROUP, _WINDOW = RowEffect.GROUP, RowEffect.WINDOW
_PICKED, _FIRST, _SHARED = UnitRule.PICKED, UnitRule.FIRST, UnitRule.SHARED
_FLOAT, _WHOLE = Exactness.FLOAT, Exactness.WHOLE
_CATALOGUE = {
    "count count_if regr_count": SqlFunction(_GROUP, UnitRule.COUNT, _WHOLE),
    "sum quantile_disc": SqlFunction(_GROUP, _FIRST),
    "avg favg fsum median quantile_cont mad": SqlFunction(_GROUP, _FIRST, _FLOAT),
    "stddev_samp stddev_pop sem geometric_mean": SqlFunction(_GROUP, _FIRST, _FLOAT),
    "decimal_average": SqlFunction(_GROUP, _FIRST, Exactness.CUT),
    "min max first last any_value": SqlFunction(_GROUP, _PICKED, quiet=True),
    "mode arg_min arg_max arg_min_null arg_max_null": SqlFunction(_GROUP, _PICKED, jumps=True),
    "list string_agg histogram bool_and bool_or bit_and bit_or bit_xor": SqlFunction(_GROUP),
    "product corr var_samp var_pop covar_samp covar_pop": SqlFunction(_GROUP, exactness=_FLOAT),
    "regr_slope regr_intercept regr_avgx regr_avgy": SqlFunction(_GROUP, exactness=_FLOAT),
    "regr_sxx regr_sxy regr_syy weighted_avg wavg geomean": SqlFunction(_GROUP, exactness=_FLOAT),
    "skewness kurtosis kurtosis_pop entropy": SqlFunction(_GROUP, exactness=_FLOAT),
    "regr_r2": SqlFunction(_GROUP, UnitRule.RATIO, _FLOAT),
    "approx_count_distinct": SqlFunction(_GROUP, UnitRule.COUNT, Exactness.ESTIMATE),
    "approx_quantile reservoir_quantile": SqlFunction(_GROUP, _FIRST, Exactness.ESTIMATE),
    "row_number rank dense_rank ntile": SqlFunction(_WINDOW, exactness=_WHOLE),
    "percent_rank cume_dist": SqlFunction(_WINDOW, UnitRule.RATIO, _FLOAT, quiet=True),
    "first_value last_value": SqlFunction(_WINDOW, _FIRST, quiet=True),
    "lag lead nth_value": SqlFunction(_WINDOW, _FIRST, quiet=True, settings=(1,)),
    "unnest": SqlFunction(RowEffect.EXPANDS),
    "+ - coalesce": SqlFunction(unit=_SHARED),
    "greatest least": SqlFunction(unit=_SHARED, quiet=True),
    "abs": SqlFunction(unit=_FIRST, quiet=True),
    "if _quotient": SqlFunction(quiet=True),
    "nullif": SqlFunction(unit=_FIRST, jumps=True),
    "round round_even trunc floor ceil": SqlFunction(
        unit=_FIRST, jumps=True, rounds=True, settings=(1,)
    ),
    "even sign % //": SqlFunction(jumps=True),
    "decimal_division _cut": SqlFunction(exactness=Exactness.CUT),
    "/ ** ^ power sqrt cbrt exp ln log log2 log10 pi": SqlFunction(exactness=_FLOAT),
    "sin cos tan asin acos atan atan2 degrees radians": SqlFunction(exactness=_FLOAT),
    "strftime strptime try_strptime left right": SqlFunction(settings=(1,)),
    "substring split_part regexp_extract": SqlFunction(settings=(1, 2, 3)),
}
_BY_NAME = {name: entry for names, entry in _CATALOGUE.items() for name in names.split()}
_UNLISTED = SqlFunction()


def sql_function(name: str) -> SqlFunction:
    """The entry for a name in lower case, in any of its spellings."""
    return _BY_NAME.get(SPELLINGS.get(name, name), _UNLISTED)
