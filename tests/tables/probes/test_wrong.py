"""Each wrong query raises just the doubt of its kind, and the mended query raises none."""

import pytest

TOTAL = "SELECT sum(total) FROM sales"
PARCELS = "sales s JOIN parcels p USING (sale_id)"
BY_BRANCH = "(SELECT branch, avg(total) AS a FROM sales GROUP BY 1)"
PER_CLIENT = "FROM clients c LEFT JOIN sales s ON s.client_id = c.client_id GROUP BY c.name"
MONTHLY = "SELECT date_trunc('month', day), sum(people) FROM visits"

# The kind, the question, the query with {} for the part that differs, the wrong and the right part.
CASES = [
    ("no_match", "", f"{TOTAL} WHERE branch = {{}}", "'leeds'", "'Leeds'"),
    ("no_match", "", f"{TOTAL} WHERE branch IN ('Leeds', {{}})", "'Yrok'", "'York'"),
    ("no_match", "", f"{TOTAL} WHERE {{}} != 'gold'", "state", "'x'"),
    ("no_match", "", f"{TOTAL} WHERE lower(branch) LIKE {{}}", "'%Malden'", "'%malden'"),
    ("no_match", "", "WITH s AS (SELECT branch AS b FROM sales) FROM s WHERE b = {}",
     "'Y'", "'York'"),
    ("no_match", "", "FROM shifts WHERE weekday IN ('Friday', {})", "'Thursday'", "'thursday'"),
    ("spelling_variants", "", "FROM growers WHERE grower {}", "= 'Fern & Co'", "ILIKE 'fern%'"),
    ("spelling_variants", "", f"{TOTAL} WHERE note {{}} '%rose%'", "LIKE", "ILIKE"),
    ("spelling_variants", "", "SELECT {}, sum(crates) FROM growers GROUP BY 1",
     "grower", "lower(rtrim(grower, '.'))"),
    ("spelling_variants", "", "SELECT count(DISTINCT {}) FROM growers",
     "grower", "lower(rtrim(grower, '.'))"),
    ("join_repeats", "", f"SELECT sum({{}}) FROM {PARCELS}", "s.total", "p.kg"),
    ("join_repeats", "", f"SELECT avg({{}}) FROM {PARCELS}", "s.total", "p.kg"),
    ("join_repeats", "", f"WITH j AS (SELECT total, kg FROM {PARCELS}) SELECT sum({{}}) FROM j",
     "total", "kg"),
    ("join_repeats", "", "SELECT sum(kg) FROM sales s, parcels p {}", "",
     "WHERE s.sale_id = p.sale_id"),
    ("join_drops", "", "SELECT tier, sum(total) FROM sales {} JOIN clients USING (client_id)"
     " GROUP BY 1", "", "LEFT"),
    ("join_no_match", "", "SELECT kg FROM sales s JOIN parcels p ON s.sale_id = p.{}",
     "parcel_id", "sale_id"),
    ("join_no_match", "", f"{TOTAL} WHERE sale_id IN (SELECT {{}} FROM parcels)",
     "parcel_id", "sale_id"),
    ("merged_amounts", "", "SELECT sum({} total) FROM sales", "DISTINCT", ""),
    ("counted_twice", "How many clients bought something?", "SELECT count({}) FROM sales",
     "*", "DISTINCT client_id"),
    ("counted_twice", "Number of different branches?", "SELECT count({} branch) FROM sales",
     "", "DISTINCT"),
    ("counted_twice", "How many sales have parcels?", f"SELECT count({{}}) FROM {PARCELS}",
     "*", "DISTINCT sale_id"),
    ("ranked_rows", "Our top 3 branches by takings?", "SELECT branch, {} ORDER BY 2 DESC LIMIT 3",
     "total FROM sales", "sum(total) FROM sales GROUP BY 1"),
    ("ranked_rows", "Who is the best client?", "SELECT client_id FROM sales {} DESC LIMIT 1",
     "ORDER BY total", "GROUP BY 1 ORDER BY sum(total)"),
    ("counted_absence", "", f"SELECT c.name, count({{}}) {PER_CLIENT}", "*", "s.sale_id"),
    ("limit_cuts_tie", "", "SELECT sale_id FROM sales ORDER BY total DESC LIMIT {}", "2", "3"),
    ("limit_cuts_tie", "", "SELECT tier FROM clients GROUP BY 1 ORDER BY {} LIMIT 1",
     "count(*) DESC", "tier"),
    ("empty_cells", "", f"{TOTAL} WHERE note {{}} 'gift'", "!=", "IS DISTINCT FROM"),
    ("empty_cells", "", "FROM sales WHERE sale_id NOT IN (SELECT delivery FROM sales {})",
     "", "WHERE delivery IS NOT NULL"),
    ("empty_cells", "", "SELECT sum(total + {}) FROM sales", "delivery", "coalesce(delivery, 0)"),
    ("mixed_units", "", "SELECT sum({}) FROM imports", "price", "price * fx"),
    ("mixed_units", "", "SELECT sum(quantity) FROM stock {}", "", "GROUP BY unit"),
    ("mixed_units", "", "SELECT sum(fee) FROM fairs {}", "", "GROUP BY fee_unit"),
    ("years_merged", "", f"{TOTAL} WHERE month(day) = 4 {{}}", "", "AND year(day) = 2024"),
    ("years_merged", "", f"{TOTAL} GROUP BY strftime(day, {{}})", "'%b'", "'%b %Y'"),
    ("partial_period", "", f"{MONTHLY} {{}} GROUP BY 1", "", "WHERE day(day) <= 10"),
    ("average_of_averages", "", "SELECT avg({}", f"a) FROM {BY_BRANCH}", "total) FROM sales"),
    ("summed_balance", "", "SELECT sum({}) FROM till", "held", "change"),
    ("repeated_rows", "", "SELECT sum(amount) FROM {}", "refunds",
     "(SELECT DISTINCT * FROM refunds)"),
    ("and_or", "", f"{TOTAL} WHERE state = 'settled' AND {{}}",
     "branch = 'Leeds' OR branch = 'York'", "(branch = 'Leeds' OR branch = 'York')"),
    ("and_or", "", "FROM sales WHERE branch = 'Leeds' {} branch = 'York'", "AND", "OR"),
    ("boundary", "Sales of £75 or more?", f"{TOTAL} WHERE total {{}} 75", ">", ">="),
    ("boundary", "Sales of at least seventy-five?", f"{TOTAL} WHERE total {{}} 75", ">", ">="),
    ("boundary", "Sales under 20?", f"{TOTAL} WHERE 20 {{}} total", ">=", ">"),
    ("boundary", "Sales in April 2024?", f"{TOTAL} WHERE day >= '2024-04-01' AND day < {{}}",
     "'2024-04-30'", "'2024-05-01'"),
    ("boundary", "Sales in April 2024?", f"{TOTAL} WHERE day BETWEEN '2024-04-01' AND {{}}",
     "'2024-05-01'", "'2024-04-30'"),
    ("boundary", "Sales in April 2024?", f"{TOTAL} WHERE day BETWEEN '2024-04-01' AND {{}}",
     "'2024-04-29'", "'2024-04-30'"),
    ("boundary", "Sales since Q2 2024 began?", f"{TOTAL} WHERE day {{}} DATE '2024-04-01'",
     ">", ">="),
    ("boundary", "Sales up to 20 May 2024?", f"{TOTAL} WHERE day {{}} '2024-05-20'", "<", "<="),
    ("boundary", "Sales after May 20th, 2024?", f"{TOTAL} WHERE day {{}} '2024-05-20'", ">=", ">"),
    ("comparison", "", "SELECT sum(n) FROM logins WHERE {} <= '2025-03-31'", "seen", "seen::DATE"),
    ("other_average", "The median sale?", "SELECT {}(total) FROM sales", "avg", "median"),
    ("other_average", "The average sale?", "SELECT {}(total) FROM sales", "median", "avg"),
    ("unused_value", "What did York's settled sales come to?",
     f"{TOTAL} WHERE branch = 'York' {{}}", "", "AND state = 'settled'"),
    ("unused_value", "What did we sell in 2025?", f"{TOTAL} {{}}", "", "WHERE year(day) = 2025"),
    ("unused_value", "How many came in February?", "SELECT sum(people) FROM visits {}",
     "", "WHERE month(day) = 2"),
    ("unused_value", "How many of York's sales were over £50?",
     "SELECT count(*) FROM sales WHERE branch = 'York' {}", "", "AND total > 50"),
    ("load_warning", "", "SELECT max({}) FROM weights", "mass", "sack"),
]  # fmt: skip


@pytest.mark.parametrize(("kind", "question", "sql", "wrong", "right"), CASES)
def test_a_wrong_query_is_doubted_until_it_is_mended(doubts, kind, question, sql, wrong, right):
    assert {doubt.kind for doubt in doubts(sql.format(wrong), question)} == {kind}
    assert doubts(sql.format(right), question) == ()


def test_the_nearest_value_is_offered_only_to_a_model_that_may_see_cells(doubts):
    sql = f"{TOTAL} WHERE state = 'setled'"
    [doubt] = doubts(sql)
    assert doubt.text == "No cell of sales.state matches 'setled'; the nearest: 'settled'."
    assert doubt.advice.startswith(doubt.text) and "Use the value" in doubt.advice
    [discreet] = doubts(sql, quoting=False)
    assert discreet.text == doubt.text and "settled" not in discreet.advice
