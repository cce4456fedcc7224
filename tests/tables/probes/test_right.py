"""Right queries that look like wrong ones."""

import pytest

TOTAL = "SELECT sum(total) FROM sales"


@pytest.mark.parametrize(
    ("question", "sql"),
    [
        ("", "FROM shifts WHERE weekday IN ('Saturday', 'Sunday')"),
        ("", f"{TOTAL} WHERE state IN ('settled', 'returned', 'void')"),
        ("", f"{TOTAL} WHERE branch IN ('Leeds', 'leeds')"),
        ("", f"{TOTAL} WHERE day = '2020-01-01'"),
        ("", f"{TOTAL} WHERE note LIKE 'prim%'"),
        ("", "SELECT grower, sum(crates) FROM growers WHERE crates < 3 GROUP BY 1"),
        ("", "SELECT sale_id, avg(total) FROM sales JOIN parcels USING (sale_id) GROUP BY 1"),
        ("", "SELECT max(total), sum(total * kg) FROM sales JOIN parcels USING (sale_id)"),
        ("", f"{TOTAL} JOIN clients USING (client_id) WHERE tier = 'gold'"),
        ("", f"{TOTAL} s WHERE EXISTS (FROM parcels p WHERE p.sale_id = s.sale_id)"),
        ("", "SELECT branch, count(*) FROM sales LEFT JOIN clients USING (client_id) GROUP BY 1"),
        ("", "SELECT total FROM sales ORDER BY total DESC LIMIT 2"),
        ("", f"{TOTAL} WHERE note != ''"),
        ("", f"{TOTAL} WHERE note != 'gift' OR note IS NULL"),
        ("", "SELECT sum(quantity * price) FROM stock"),
        ("", "SELECT sum(price) FROM imports WHERE currency = 'EUR'"),
        ("", "SELECT sum(balance) FROM accounts"),
        ("", "SELECT sum(amount) FROM tips"),
        ("", f"{TOTAL} WHERE branch = 'York' AND total > 50 OR branch = 'Leeds' AND total > 30"),
        ("", "SELECT 1 + 1"),
        ("", "WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 4) FROM n"),
        ("", "SELECT branch FROM sales EXCEPT SELECT name FROM clients ORDER BY 1 LIMIT 1"),
        ("", "PIVOT sales ON state IN ('settled') USING sum(total)"),
        ("", "SELECT branch, sum(total) FROM sales GROUP BY ROLLUP (branch)"),
        ("", "SELECT x, sum(y) FROM (VALUES ('a', 1), ('b', 2)) v(x, y) GROUP BY ALL"),
        ("", "SELECT i, count(day) FROM range(4) r(i) LEFT JOIN sales ON i = sale_id GROUP BY i"),
        ("", "SELECT sum(n) FROM logins WHERE seen BETWEEN '2025-03-01' AND '2025-04-01'"),
        ("", "SELECT tier, count(*) FROM clients LEFT JOIN sales USING (client_id)"
             " WHERE sale_id IS NULL GROUP BY 1"),
        ("Sales in the last six months?", f"{TOTAL} WHERE day > '2024-04-01'"),
        ("April?", f"{TOTAL} WHERE day::VARCHAR BETWEEN '2024-04-01' AND '2024-04-31'"),
        ("", "DESCRIBE sales"),
        ("How many parcels went out?", "SELECT count(*) FROM sales JOIN parcels USING (sale_id)"),
        ("How many clients' sales?", "SELECT client_id, count(*) FROM sales GROUP BY 1"),
        ("How many client visits were there?", "SELECT count(*) FROM sales"),
        ("How many times did clients buy?", "SELECT count(*) FROM sales"),
        ("Which month is busiest, over all years?", f"{TOTAL} GROUP BY month(day)"),
        ("Sales after 1 April 2024?", f"{TOTAL} WHERE day > '2024-04-01'"),
        ("Sales after April 2024?", f"{TOTAL} WHERE day > '2024-04-30'"),
        ("Sales before 30 April 2024?", f"{TOTAL} WHERE day < '2024-04-30'"),
        ("From 1 April to 1 May?", f"{TOTAL} WHERE day BETWEEN '2024-04-01' AND '2024-05-01'"),
        ("Sales in the last 30 days?", f"{TOTAL} WHERE day > '2024-04-01'"),
        ("Sales of at least 76?", f"{TOTAL} WHERE total > 76"),
        ("Sales of no more than 75?", f"{TOTAL} WHERE total <= 75"),
        ("Is the mean above the median?", "SELECT avg(total) FROM sales"),
        ("How does York compare?", "SELECT branch, sum(total) FROM sales GROUP BY 1"),
        ("Did we sell more than £300?", TOTAL),
        ("What did we sell over two years?", TOTAL),
        ("How many clients have at least one tier?", "SELECT count(*) FROM clients"),
        ("What came into the till in February?", "SELECT sum(change) FROM till"),
        ("The top 3 sales by branch?", "SELECT branch, total FROM sales ORDER BY total DESC"),
        ("The top 2 units by price?", "SELECT unit FROM stock ORDER BY price DESC LIMIT 2"),
        ("Did Leeds or York sell more?",
         "SELECT branch FROM sales WHERE branch IN ('Leeds', 'York')"
         " GROUP BY 1 ORDER BY sum(total) DESC LIMIT 1"),
        ("", "SELECT sum(people) FILTER (strftime(day, '%Y-%m') = '2025-02')"
         " - sum(people) FILTER (strftime(day, '%Y-%m') = '2025-01') FROM visits"),
        ("", "SELECT CASE WHEN year(day) = 2031 THEN 'late' END FROM sales"),
        ("Our best weekday?", "SELECT weekday FROM shifts ORDER BY hours DESC LIMIT 1"),
        ("Our best owner?", "SELECT owner FROM accounts ORDER BY balance DESC LIMIT 1"),
    ],
)  # fmt: skip
def test_no_doubt(doubts, question, sql):
    assert doubts(sql, question) == ()
