"""The SQL functions that a rewritten query calls.

A macro repeats its argument wherever it names it, so each passes its arguments through a lambda.
One fails by casting its message, since a query cannot reuse the alias of what calls `error`.
"""

import re

import duckdb

from llmcalc.tables.connection import Connection

TOO_LONG_TO_FORMAT = "format and printf hold 15 digits; for more, use round(x, 2)::VARCHAR"
_TOO_WIDE = "a quotient has more digits than floating point can tell apart"


def _with(body: str, **values: str) -> str:
    """`body`, in which each of `values` is worked out once and is called _.name."""
    fields = ", ".join(f"'{name}': {value}" for name, value in values.items())
    return f"list_transform([{{{fields}}}], lambda _: {body})[1]"


def _in_integers(body: str) -> str:
    """`body`, with the fraction n/d as the two integers _.n and _.d."""
    return f"list_transform(_integers(n, d), lambda _: {body})[1]"


_ROUNDED = "(2 * _.n + sign(_.n) * abs(_.d)) // (2 * _.d)"
_TIE_TO_ODD = f"(2 * abs(_.n % _.d) = abs(_.d) AND ({_ROUNDED}) % 2 <> 0)"
_MACROS = {
    # Does not bind unless x is an integer or a decimal, which leaves the query as it was written.
    "_exact(x)": """struct_extract({'exact': x},
        if(regexp_matches(typeof(x), '(INT|INTEGER|^DECIMAL.*\\))$'), 'exact', 'other'))""",
    "_nonzero(x)": _with("if(sign(_.x) // sign(_.x) = 1, _.x, NULL)", x="x"),
    "_power(x)": "('1e0' || regexp_extract(typeof(x), ',(\\d+)', 1))::DOUBLE",
    # 12.50 as 1250. Text is slower, but has no limit.
    "_digits(x)": """CASE WHEN abs(x::DOUBLE * _power(x)) < 1e14
        THEN TRY_CAST(x::DOUBLE * _power(x) AS BIGINT)
        ELSE replace(x::VARCHAR, '.', '')::HUGEINT END""",
    "_aligned(n, d)": """list_transform([{'n': n, 'd': d}], lambda _: {
        'n': _exact(_.n) * 1::HUGEINT + 0 * _.d, 'd': _exact(_.d) * 1::HUGEINT + 0 * _.n})""",
    "_integers(n, d)": """list_transform(_aligned(n, d), lambda _: {
        'n': _digits(_.n), 'd': _digits(_.d)})""",
    "_remainder(n, d)": "list_transform(_aligned(n, d), lambda _: _.n % _.d)[1]",
    "_sign(n, d)": _with("sign(_exact(_.n)) // sign(_exact(_.d))", n="n", d="d"),
    "_trunc(n, d)": _in_integers("_.n // _.d"),
    "_floor(n, d)": _in_integers("(_.n - (_.n % _.d + _.d) % _.d) // _.d"),
    "_ceil(n, d)": "-_floor(n * -1::HUGEINT, d)",
    "_round(n, d)": _in_integers(_ROUNDED),
    "_round_even(n, d)": _in_integers(f"if({_TIE_TO_ODD}, _.n // _.d, {_ROUNDED})"),
    # Up to 2^53, one division gives the nearest double. Past it, a near miss can look like a hit.
    "_fits(n, d)": "coalesce(greatest(abs(n), abs(d)) <= 9007199254740992, true)",
    "_reduced(n, d)": _with(
        "CASE WHEN _fits(_.n, _.d) OR abs(_.n / _.d - round(_.n / _.d, 3)) > 1e-15 * abs(_.n / _.d)"
        f" THEN _.n / _.d ELSE '{_TOO_WIDE}'::DOUBLE END",
        n="n // gcd(n, d)",
        d="d // gcd(n, d)",
    ),
    # Equal fractions give equal doubles, so they sort, group and join as equals.
    "_quotient(n, d)": """list_transform(_integers(n, d), lambda _i:
        if(_fits(_i.n, _i.d), _i.n / _i.d, _reduced(_i.n, _i.d)))[1]""",
    "_middle(x)": _with(
        "(_.x[(len(_.x) + 1) // 2] * 1::HUGEINT + _.x[len(_.x) // 2 + 1]) * 0.5",
        x="list_sort(list_filter(x, lambda _x: _x NOT NULL))",
    ),
    # x to so many digits of `size`. A number too large to hold a fraction is moved instead.
    "_snapped(x, size, digits)": """CASE WHEN size = 0 OR NOT isfinite(size) THEN x
        WHEN abs(x) >= 1e13 THEN x * (1 + 4e-16)
        ELSE round(x, greatest(3, digits - 1 - floor(log10(size))::INTEGER)) END""",
    "_settled(x, digits, smallest)": _with(
        "if(typeof(_.x) = 'DOUBLE', cast_to_type(_snapped(TRY_CAST(_.x AS DOUBLE),"
        " greatest(abs(TRY_CAST(_.x AS DOUBLE)), smallest), digits), _.x), _.x)",
        x="x",
    ),
    "_settled_sum(x, y)": _with(
        "_snapped(_.x + _.y, greatest(abs(_.x), abs(_.y)), 14)", x="x::DOUBLE", y="y::DOUBLE"
    ),
    # 201.00 / 200 is a double just under 1.005, which would round down. A nudge far smaller than
    # any digit that is shown makes such ties round away from zero.
    "_nudged(x)": _with(
        "if(typeof(_.x) = 'DOUBLE' AND abs(TRY_CAST(_.x AS DOUBLE)) < 1e11,"
        " cast_to_type(TRY_CAST(_.x AS DOUBLE) * (1 + 4e-16), _.x), _.x)",
        x="x",
    ),
    "_printable(x, places)": _with(
        f"""if(if(typeof(_.x) LIKE 'DECIMAL%' AND if(places IS NULL,
            length(trim(regexp_replace(_.x::VARCHAR, '\\D', '', 'g'), '0')) > 15,
            abs(TRY_CAST(_.x AS DOUBLE)) >= 10 ** (15 - places)),
        '{TOO_LONG_TO_FORMAT}'::BOOLEAN, true), _.x, NULL)""",
        x="x",
    ),
}


def define_macros(db: Connection) -> None:
    """Define them at their first use, as most queries need none."""
    try:
        db.sql("SELECT _printable(1, 1)")  # the last of them
    except duckdb.CatalogException:
        sql = ";".join(f"CREATE OR REPLACE TEMP MACRO {k} AS {v}" for k, v in _MACROS.items())
        db.execute(re.sub(r"\b(_i?)\.(\w)", r"\1['\2']", sql))  # HAVING takes _.n for a column
