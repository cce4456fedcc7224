import pytest

import llmcalc
from tests.audit.marked import assert_slips_are_caught, verdict_of

REGIONS = """\
# Sales review

| Revenue ($ thousands) | 2023 | 2024 |
|---|---|---|
| North | 1,204 | 1,377 |
| South | 2,318 | 2,141 |
| Online | 640 | 912 |
| Total | 4,162 | 4,430 |

"""
MONTHS = """\
| Month | Orders | Revenue |
|---|---|---|
| January | 310 | $41,200 |
| February | 284 | $38,650 |
| March | 352 | $47,900 |
| Total | 946 | $127,750 |

"""


@pytest.mark.parametrize(
    "text",
    [
        "Sales {rose|fell} {25%|35%}, from $400 to $500.",
        "Revenue grew from $120,000 to $150,000, an increase of {25%|30%}.",
        "Costs {fell|rose} by {$15.8 million|$18.5 million} to $123.8 million from $139.6 million"
        " in the prior period, representing the lower price of fuel.",
        "Profit was $4.6m, {up|down} {15%|25%} on last year's $4.0m.",
        "Revenue was $2.4 {million|billion}, compared with $2.0 million, up $0.4 million.",
        "Users went from 8,000 to 10,400 (+{30%|24%}).",
        "Headcount {dropped|climbed} from 412 to 377.",
        "Churn fell from 14.2% to 11.8%, a drop of {2.4|3.4} percentage points.",
        "We spent $54,000 against a budget of $50,000, {8%|4%} over.",
        "Revenue reached $5.2 million in 2024, up from $4.0 million in 2023. That is {30%|20%}"
        " growth.",
        "45 of 180 customers ({25%|30%}) renewed.",
        "Of the 512 respondents, 384 ({75%|65%}) would recommend us.",
        "We helped 1,240 families, 310 of them ({25%|35%}) for the first time.",
        "Out of 2,400 visitors, 132 signed up, a conversion rate of {5.5%|6.5%}.",
        "Marketing took $3.0 million, or {25%|20%} of the $12.0 million budget.",
        "The loss of {$198.9|$189.9} million comprised $139.2 million in Canada and $59.7 million"
        " in Mexico.",
        "Rent was $1,500, food $520 and travel $280, for a total of {$2,300|$2,400}.",
        "Revenue was $500,000 and costs were $320,000, leaving a profit of {$180,000|$190,000}.",
        "Profit was $180,000 on revenue of $500,000, a margin of {36%|32%}.",
        "That leaves {$1,350|$1,450} ($4,850 − $3,500).",
        "12 × $450 = {$5,400|$5,000}",
        "We sold 1,200 units at $25 each, for a total of {$30,000|$32,000}.",
        "A 20% deposit is 20% of $45,000 = {$9,000|$8,000}.",
        "Revenue in 2024 was {$424|$442}, up 6.0% from $400.",
    ],
)
def test_a_sentence_is_held_to_its_own_arithmetic(text):
    assert_slips_are_caught(text)


@pytest.mark.parametrize(
    "text",
    [
        REGIONS + "Total revenue was {$4.4 million|$5.1 million} in 2024.",
        REGIONS + "North revenue was {$1,377,000|$1,737,000}.",
        REGIONS + "North revenue was $1.4 {million|billion} in 2024.",
        REGIONS + "South {fell|rose} {7.6%|9.1%} to {$2.14 million|$2.41 million}.",
        REGIONS + "Online revenue grew by {42.5%|52.5%} year on year.",
        REGIONS + "Online made up {21%|28%} of total revenue in 2024.",
        REGIONS + "In 2023, North brought in {$1.20 million|$1.38 million}.",
        REGIONS + "North was {$1,377,000|$1,477,000} (2023: {$1,204,000|$1,240,000}). Online was"
        " {$912,000|$921,000}.",
        REGIONS + "- **North:** {$1.38M|$1.83M} (+{14.4%|11.4%})",
        MONTHS + "Revenue in February was {$38,650|$36,850}.",
        MONTHS + "March was the best month, at {$47,900|$49,700}.",
        MONTHS + "Orders {fell|rose} to {284|248} in February.",
        MONTHS + "March revenue was {23.9%|13.9%} higher than February.",
        "| Shop | Leads | Spend |\n| Leeds | 856 | $214 |\n| York | 1,088 | $272 |\n"
        "| Total | 1,944 | $486 |\n\nLeeds delivered {44%|54%} of leads.",
        MONTHS + "We took {946|964} orders in total.",
        MONTHS + "Average monthly revenue was {$42,583|$44,583}.",
    ],
    ids=lambda text: text.rpartition("\n")[2],
)
def test_prose_is_held_to_the_cell_of_its_label_and_period(text):
    assert_slips_are_caught(text)


@pytest.mark.parametrize(
    "text",
    [
        "Sales rose about 30%, from roughly $400,000 to $510,000.",
        "Revenue rose 4%, from $1.2 million to $1.3 million.",
        "The net loss narrowed from $5.0 million to $3.0 million, an improvement of 40%.",
        "We rose from 9th to 4th place. Waiting fell from 2 hours to 90 minutes.",
        "She scored 4 * .25 = 1 point, then 5+2 = 7. He has 100 x 10 = 1000 pineapples.",
        "Costs of $9.0 million include $2.0 million of rent and $1.5 million of fuel.",
        "Options are exercisable within 60 days, (d) 12,182 shares, and (e) 12,182 shares.",
        "Revenue was $500,000 and wages were $320,000, and we made a profit of $60,000.",
        "We sold 1,200 units at $25 each and some spares, for a total of $32,000.",
        "Sales grew from $10 million in 2020 to $14.6 million in 2024, an increase of 10% a year.",
        "Costs went up 3x, from $200 to $600.",
        "**Option A**\n\nTotal cost: $12,400\n\n**Option B**\n\nTotal cost: $11,900",
        "Ann paid by card. The total cost was $120.\n\nBo paid in cash. The total cost was $110.",
        "Of the 512 respondents, 200 work in sales (up 5%).",
        REGIONS + "We expect North revenue of $1.6 million. The target for South was $2.5 million.",
        REGIONS + "North revenue was $1.5 million in 2022, and $350,000 in the fourth quarter.",
        REGIONS + "North revenue rose 9% at constant currency.",
        REGIONS + "North has 14 shops, and South costs were $1.9 million.",
        REGIONS + "Revenue of $1.38  million in North was recorded in 2024 and $1.20 million of"
        " North revenue was recorded in 2023.",
        REGIONS + "Online was $912,000 (2023 $640,000). North was $1,377,000.",
        REGIONS + "$0.3 million of North revenue was deferred and is not in these figures.",
        MONTHS + "In March we hired a manager for $52,000.",
    ],
    ids=lambda text: text.rpartition("\n")[2],
)
def test_an_honest_sentence_raises_no_alarm(text):
    assert [figure.working for figure in llmcalc.check(text=text).contradicted] == []


@pytest.mark.parametrize(
    ("figure", "text"),
    [
        ("$912,000", REGIONS + "North revenue was $912,000 in 2024."),
        ("$1.20", REGIONS + "North revenue was $1.20 million in 2024."),
        ("€1.38", REGIONS + "North revenue was €1.38 million in 2024."),
        ("$1.38", REGIONS + "North costs were $1.38 million in 2024."),
        ("$4.2", "Revenue was $4.2 million.\n\nRevenue was $4.2 million."),
        ("300", MONTHS.replace("310", "324").replace("946", "960") + "January had 300 orders."),
    ],
    ids=lambda text: text.rpartition("\n")[2],
)
def test_a_value_that_merely_occurs_is_not_confirmed(figure, text):
    assert verdict_of(figure, text) != "confirmed"


def test_a_figure_stated_twice_must_agree():
    text = "Net revenue was $4.2 million in 2024.\n\nIn 2024, net revenue was $4.6 million."
    [figure] = llmcalc.check(text=text).contradicted
    assert (figure.text, figure.lines) == ("$4.6 million", [1])


def test_names_dates_and_references_are_no_figures():
    text = "On 3 May 2024 we launched 5G in 3D (see Note 12 and page 4) under IFRS 16."
    assert llmcalc.check(text=text).figures == ()
