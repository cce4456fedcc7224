"""A query against its question, in both directions."""

import pytest

TOTAL = "SELECT sum(total) FROM sales"
BY_BRANCH = "SELECT branch, sum(total) FROM sales GROUP BY 1"

# The doubt, the question, a query with a gap, and a wrong and a right way to fill it.
CASES = [
    ("unasked_condition", "What is the total?", f"{TOTAL} {{}}", "WHERE branch = 'York'", ""),
    ("unasked_condition", "What is the total?", f"{TOTAL} {{}}",
     "WHERE total > 15", "WHERE total > 1"),
    ("unasked_condition", "What is the total?", "SELECT sum(total) {} FROM sales",
     "FILTER (note = 'gift')", ""),
    ("unused_value", "The total for York?", f"{TOTAL} WHERE branch = '{{}}'", "Leeds", "York"),
    ("other_sense", "The total outside York?", f"{TOTAL} WHERE branch {{}} 'York'", "=", "<>"),
    ("other_sense", "The total for York?", f"{TOTAL} WHERE branch {{}} 'York'", "<>", "="),
    ("other_sense", "The total of sales under £50?", f"{TOTAL} WHERE total {{}} 50", ">", "<"),
    ("boundary", "How many parcels weigh at least seven kg?",
     "SELECT count(*) FROM parcels WHERE kg > {}", "7", "6"),
    ("other_period", "The total in 2025?", f"{TOTAL} WHERE year(day) = {{}}", "2024", "2025"),
    ("other_period", "The total in April 2024?", f"{TOTAL} WHERE year(day) = 2024 {{}}",
     "", "AND day < '2024-05-01'"),
    ("other_sense", "Which branch has the lowest total?", f"{BY_BRANCH} ORDER BY 2 {{}} LIMIT 1",
     "DESC", "ASC"),
    ("other_limit", "The top 2 branches by total?", f"{BY_BRANCH} ORDER BY 2 DESC LIMIT {{}}",
     "1", "2"),
    ("unasked_limit", "The total for each branch?", f"{BY_BRANCH} {{}}", "ORDER BY 1 LIMIT 2", ""),
    ("unasked_limit", "Which clients are gold?",
     "SELECT name FROM clients WHERE tier = 'gold' {}", "LIMIT 1", ""),
    ("other_measure", "What is the total of the parcels' kg?", "SELECT {}(kg) FROM parcels",
     "min", "sum"),
    ("other_measure", "How many clients are in each tier?",
     "SELECT tier, {}(name) FROM clients GROUP BY 1", "max", "count"),
    ("other_measure", "What is the ratio of parcels to sales?",
     "SELECT {}(parcel_id) / count(DISTINCT sale_id) FROM parcels", "sum", "count"),
    ("other_column", "What is the highest delivery?", "SELECT max({}) FROM sales",
     "total", "delivery"),
    ("other_groups", "The total for each branch?", "SELECT {0}, sum(total) FROM sales GROUP BY {0}",
     "state", "branch"),
    ("and_or", "The total of returned sales in York?",
     f"{TOTAL} WHERE branch = 'York' {{}} state = 'returned'", "OR", "AND"),
    ("merged_names", "What did each member pay?",
     "SELECT member_name, sum(paid) FROM dues GROUP BY member_name{}", "", ", member_id"),
    ("other_period", "The total in the first half of 2024?", f"{TOTAL} WHERE day < '{{}}'",
     "2024-05-01", "2024-07-01"),
    ("boundary", "Which clients bought more than once?",
     "SELECT client_id FROM sales GROUP BY 1 HAVING count(*) {} 1", ">=", ">"),
    ("lost_scale", "How many staff earn over 40k?", "SELECT count(*) FROM staff WHERE pay > {}",
     "40", "40000"),
    ("other_column", "How many staff are over 30?", "SELECT count(*) FROM staff WHERE {} > 30",
     "staff_id", "age"),
    ("other_ranking", "Who is the youngest?", "SELECT name FROM staff ORDER BY {} LIMIT 1",
     "pay", "age"),
    ("other_ranking", "What is the second highest pay?",
     "SELECT pay FROM staff ORDER BY pay DESC LIMIT 1 {}", "", "OFFSET 1"),
    ("other_ranking", "What is the gap between the highest and lowest pay?",
     "SELECT max(pay) - {}(pay) FROM staff", "avg", "min"),
    ("ranked_rows", "Which branch had the least revenue?",
     "SELECT branch FROM sales GROUP BY 1 ORDER BY {}(total) LIMIT 1", "min", "sum"),
    ("other_direction", "How much did I spend?", "SELECT sum(amount) FROM bank {}",
     "", "WHERE amount < 0"),
    ("other_direction", "How much did I pay?", "SELECT abs(sum(amount)) FROM bank {}",
     "", "WHERE amount < 0"),
    ("other_direction", "How many payments of more than 50 did I make?",
     "SELECT count(*) FROM bank WHERE {}amount > 50", "", "-"),
    ("other_direction", "What was my income?", "SELECT sum(amount) FROM bank WHERE amount {} 0",
     "<", ">"),
    ("other_direction", "What was my biggest expense?", "SELECT {}(amount) FROM bank",
     "max", "min"),
    ("other_sense", "What was my biggest expense?",
     "SELECT -{}(amount) FROM bank WHERE amount < 0", "max", "min"),
    ("other_sense", "What was my smallest expense?",
     "SELECT {}(abs(amount)) FROM bank WHERE amount < 0", "max", "min"),
    ("other_sense", "Where did I spend the most?",
     "SELECT shop FROM card WHERE amount < 0 GROUP BY 1 ORDER BY sum(amount) {} LIMIT 1",
     "DESC", "ASC"),
    ("other_sense", "Where did I spend the most?",
     "FROM (SELECT shop, -sum(amount) AS n FROM card GROUP BY 1) ORDER BY n {} LIMIT 1",
     "ASC", "DESC"),
    ("unused_value", "How much did I spend at Oak Market?",
     "SELECT -sum(amount) FROM card WHERE shop ILIKE '%{}%'", "oak", "oak market"),
    ("unused_value", "How much did I spend, excluding Oak Market?",
     "SELECT -sum(amount) FROM card WHERE amount < 0 AND shop NOT ILIKE '%{}%'",
     "oak", "oak market"),
    ("unused_value", "How much did I spend on rail and rent?",
     "SELECT -sum(amount) FROM card WHERE shop ILIKE '%rail%' {}", "", "OR shop ILIKE '%rent%'"),
    ("other_measure", "What was the revenue?", "SELECT sum({}) FROM baskets",
     "unit_price", "qty * unit_price"),
    ("other_measure", "What was the revenue?", "SELECT sum({}) FROM baskets",
     "qty", "qty * unit_price"),
    ("other_measure", "How many pots did we sell?", "SELECT {} FROM baskets WHERE product = 'Pot'",
     "count(*)", "sum(qty)"),
    ("assumed_measure", "What was the revenue?", "SELECT {}(total) FROM sales", "avg", "sum"),
    ("whole_share", "What share of sales are returned?",
     "SELECT count(*) FILTER (state = 'returned') / count(*) FROM sales {}",
     "WHERE state = 'returned'", ""),
    ("and_or", "", f"{TOTAL} WHERE branch <> 'York' {{}} branch <> 'Leeds'", "OR", "AND"),
    ("empty_cells", "", "SELECT sum(delivery) / count({}) FROM sales", "*", "delivery"),
    ("unused_value", "The total, not counting returns?", f"{TOTAL} {{}}",
     "", "WHERE state <> 'returned'"),
    ("other_sense", "How many staff earn above the average pay?",
     "SELECT count(*) FROM staff WHERE pay {} (SELECT avg(pay) FROM staff)", "<", ">"),
    ("other_average", "What is the average monthly number of people?", "SELECT avg(people) FROM {}",
     "visits", "(SELECT sum(people) AS people FROM visits GROUP BY month(day))"),
    ("other_sense", "Our best product?",
     "SELECT product FROM baskets GROUP BY 1 ORDER BY sum(qty * unit_price) {} LIMIT 1",
     "", "DESC"),
    ("limited_total", "What do the top 2 sales come to?",
     "SELECT sum(total) FROM (FROM sales ORDER BY total DESC, sale_id LIMIT {})", "3", "2"),
    ("limited_total", "", "SELECT sum(total) FROM (FROM sales LIMIT {})", "3", "100"),
]  # fmt: skip


@pytest.mark.parametrize(("kind", "question", "sql", "wrong", "right"), CASES)
def test_an_account_stays_open_until_the_query_is_mended(doubts, kind, question, sql, wrong, right):
    assert kind in {doubt.kind for doubt in doubts(sql.format(wrong), question)}
    assert doubts(sql.format(right), question) == ()


def test_a_condition_that_a_spare_word_may_ask_for_is_only_assumed(doubts):
    [doubt] = doubts(
        "SELECT count(*) FROM clients WHERE tier = 'gold'", "How many premium clients?"
    )
    assert doubt.text == 'It is assumed that you mean the rows where tier is "gold".'
    assert doubt.clearable


def test_a_question_in_another_language_is_not_doubted_for_its_words(doubts):
    assert doubts(f"{TOTAL} WHERE branch = 'York'", "Wie viel ist der Umsatz für York?") == ()
