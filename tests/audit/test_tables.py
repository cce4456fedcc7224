from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import llmcalc
from tests.audit.marked import assert_slips_are_caught, verdict_of

TABLES = {
    "down and across": """
Team | Q1 | Q2 | Total
Red | {1,204|1,240} | 1,377 | {2,581|2,518}
Blue | 2,318 | 2,141 | 4,459
Total | 3,522 | {3,518|3,581} | 7,040""",
    "a statement with subtotals": """
£000 | 2024 | 2023
Revenue | 9,412 | 8,207
Cost of sales | {(5,130)|(5,310)} | (4,688)
Gross profit | 4,282 | 3,519
Wages | (1,911) | (1,730)
Loan/bond fees and other costs of raising money | {(214)|(241)} | (190)
Operating profit | {2,157|2,517} | 1,599
Gross margin | {45.5%|48.5%} | 42.9%""",
    "changes and shares": """
Region | 2023 | 2024 | Change | Change % | Share
North | 398 | 452 | {54|45} | {13.6%|16.3%} | {47.4%|44.7%}
South | 301 | 319 | 18 | 6.0% | 33.5%
West | 189 | 182 | {-7|7} | -3.7% | 19.1%
Total | 888 | 953 | 65 | 7.3% | 100.0%""",
    "an invoice": """
Item | Qty | Unit price | Amount
Workshop | 2 | €850.00 | {€1,700.00|€1,750.00}
Hours | 37.5 | €95.00 | €3,562.50
Hosting | 12 | {€24.99|€29.49} | €299.88
Subtotal | | | €5,562.38
VAT (21%) | | | {€1,168.10|€1,186.10}
Total due | | | {€6,730.48|€9,730.48}""",
    "a balance rolled forward": """
Staff | 2024
Opening headcount | 412
Hires | 57
Leavers | 38
Closing headcount | {431|441}""",
    "one column of round numbers": """
Item | Cost
Venue | $2,000
Food | $1,500
All other | $500
**Total** | **{$4,000|$4,500}**""",
    "footnote marks": """
Plan | Shares
Old | 68,253(1)
New | 19,468(2)
Total | {87,721|87,271}""",
    "a continental table": """
Posten | Betrag
Miete | 1.250,00 €
Strom | 84,50 €
Wasser | 31,20 €
Summe | {1.365,70|1.356,70} €""",
    "counts with their shares": """
Trait | Drug | Placebo | Total
Age, years | 61.2 | 61.6 | 61.4
Women | {118|181} (49.0%) | 121 (50.6%) | 239 (49.8%)
Smokers | 44 (18.3%) | 39 (16.3%) | 83 (17.3%)
Weight, kg | 82 | 80 | 81""",
    "an average": """
Shop | Sales | Staff
Leeds | 412 | 14
York | 388 | 13
Hull | 295 | 9
Average | {365|385} | 12""",
}
HONEST = {
    "rounded shares": "Kind | Share\nA | 33.3%\nB | 33.3%\nC | 33.3%\nTotal | 100.0%",
    "a share nudged to make 100": """
Area | Sales | Share
West | 7,864 | 63.9%
Mid | 2,635 | 21.4%
East | 1,801 | 14.7%
Total | 12,300 | 100.0%""",
    "a weighted rate in the total row": """
Land | 2007 N | 2007 % Pos
Austria | 109 | 0.9
Germany | 123 | 0.8
Spain | 36 | 0
Total | 268 | 0.7""",
    "several answers each": """
Select all that apply | People
Pay | 301
Tools | 215
Training | 188
Total respondents | 512""",
    "a part that is blank elsewhere": """
| 2018 | 2017 | 2016
Total revenue | 3,298,177 | 2,214,253 | 1,708,721
Less: costs | 1,558,562 | 1,230,290 | 943,200
Add: deferred | 12,853 | — | —
Adjusted revenue | 1,752,468 | 983,963 | 765,521""",
    "parts that are mostly blank": """
Debt | Total | Under 1 year | 1-5 years | Later
Bills | 119,712 | 119,712 | — | —
Leases | 24,261 | 6,977 | 14,726 | 2,558
Orders | 100,694 | 99,546 | 1,148 | —
Plant | 43,692 | 40,745 | 2,947 | —""",
    "points between thousands": "From | Calls\nEU | 972\nOther | 102\nUnknown | 182\nTotal | 1.256",
    "an unreadable part": """
Item | 2024 | 2023
Rent | 120 | 110
Fuel | 45 to 50 | 40
Tax | 31 | 27
Total | 198 | 177""",
    "tasks that overlap": "Task | Days\nDesign | 10\nBuild | 25\nTest | 12\nOverall | 31",
    "dated rows": """
Game | Crowd
Dallas, 6 September 1998 | 63,602
Denver, 13 September 1998 | 57,678
Miami, 20 September 1998 | 39,782
Dallas, 15 November 1998 | 71,670""",
}


def markdown(table):
    return "\n".join(f"| {line} |" for line in table.strip("\n").split("\n"))


@pytest.mark.parametrize("name", TABLES)
def test_each_slip_in_a_table_is_caught(name):
    assert_slips_are_caught(markdown(TABLES[name]))


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_table_raises_no_alarm(name):
    assert [f.working for f in llmcalc.check(text=markdown(HONEST[name])).contradicted] == []


def test_a_margin_in_prose_follows_from_the_statement():
    table = markdown(TABLES["a statement with subtotals"])
    assert_slips_are_caught(f"{table}\n\nThe operating margin was {{22.9%|29.2%}} in 2024.")


def test_a_list_that_ends_in_a_total_is_a_table():
    assert_slips_are_caught(
        "- Rent: {$1,500|$1,600} (42.9%)\n- Food: $520 ({14.9%|19.4%})\n- Other: $1,480 (42.3%)\n"
        "- **Total: {$3,500|$3,540}**"
    )


def test_two_sums_single_out_a_cell_and_one_names_them_all():
    table = "Team | Q1 | Q2 | Total\nRed | 1,240 | 1,377 | 2,581\nBlue | 2,318 | 2,141 | 4,459\n"
    [cell] = llmcalc.check(text=markdown(table + "Total | 3,522 | 3,518 | 7,040")).contradicted
    assert (cell.text, cell.computed) == ("1,240", "1,204")
    text = markdown("Team | Q1\nRed | 1,240\nBlue | 2,318\nTotal | 3,522")
    [total] = llmcalc.check(text=text).contradicted
    assert (total.text, total.computed, total.lines) == ("3,522", "3,558", [2, 3])
    assert verdict_of("2,318", text) == "unchecked"


@settings(max_examples=40)
@given(st.lists(st.tuples(*[st.integers(1_000, 9_999_999)] * 2), min_size=2, max_size=7))
def test_rounding_is_never_an_alarm(rows):
    rows = [*rows, tuple(map(sum, zip(*rows, strict=True)))]
    names = [*["Alder", "Birch", "Cedar", "Elm", "Fir", "Oak", "Yew"][: len(rows) - 1], "Total"]
    lines = [
        f"{name} | {Decimal(old) / 1000:,.1f} | {Decimal(new) / 1000:,.1f} | {new / old - 1:.1%}"
        f" | {new / rows[-1][1]:.0%}"
        for name, (old, new) in zip(names, rows, strict=True)
    ]
    text = markdown("\n".join(["Wood | 2023 | 2024 | Change | Share", *lines]))
    assert [figure.working for figure in llmcalc.check(text=text).contradicted] == []
