"""Rows and amounts that must not be added, and the like ones that may."""

import pytest

SUM = "SELECT sum(n) FROM t"
PANEL = "place,year,n\n" + "".join(
    f"{place},{year},{n}\n"
    for place, counts in {
        "Ayr": (31, 47),
        "Isles": (64, 93),
        "Mull": (8, 12),
        "Oban": (25, 34),
    }.items()
    for year, n in zip((2030, 2031), counts, strict=True)
)
NESTED = """place,year,n
Bute,2030,1312\nBute,2031,1477\nIsles,2030,2151\nIsles,2031,2403\nKyle,2030,5210\nKyle,2031,5003
Mull,2030,839\nMull,2031,926\nShire,2030,7361\nShire,2031,7406"""
OUTLINES = [
    ("item,n\nFruit,57\nFigs,21\nPears,36\nNuts,82\nAlmonds,13\nPecans,69", "139"),
    ("item,n\nFigs,21\nPears,36\nFruit,57\nAlmonds,13\nPecans,69\nNuts,82", "139"),
    ("code,item,n\n1,Fruit,50\n1.1,Figs,20\n1.2,Pears,30\n2,Nuts,40\n2.1,Pecans,40", "90"),
    ("a,b,n\nFruit,,500\n,Figs,200\n,Pears,300\nNuts,,700\n,Pecans,300\n,Cobs,400", "1200"),
    ("when,n\nJan,14\nFeb,9\nMar,22\nQ1,45\nApr,31\nMay,7\nJun,12\nQ2,50\nJul,3", "98"),
    ("when,n\n2030,5\n2030 Q1,4\n2030 Q2,6\n2030 Q3,7\n2030 Q4,3", "20"),
    (PANEL, "157"),
    (NESTED, "14767"),
]


@pytest.mark.parametrize(("text", "plain"), OUTLINES)
def test_a_row_that_sums_others_is_found_by_its_sum(reader, text, plain):
    assert "sums of other rows" in reader.load(text).doubts(SUM)
    assert reader.cells(f"{SUM} WHERE total_level = 0") == [plain]


@pytest.mark.parametrize(
    ("sql", "is_doubted"),
    [
        ("SELECT place, sum(n) FROM t GROUP BY 1", False),
        (f"{SUM} WHERE place = 'Isles'", False),
        (f"{SUM} WHERE place <> 'Isles'", False),
        ("SELECT sum(n) FILTER (place = 'Ayr') / sum(if(place = 'Isles', n, 0)) FROM t", False),
        (f"{SUM} WHERE place <> 'Ayr'", True),
        ("SELECT place FROM t ORDER BY n DESC LIMIT 1", True),
        ("SELECT avg(n) FROM (SELECT place, sum(n) AS n FROM t GROUP BY 1)", True),
    ],
)
def test_only_a_query_that_takes_a_total_with_its_parts_is_doubted(reader, sql, is_doubted):
    assert bool(reader.load(PANEL).doubts(sql)) == is_doubted


@pytest.mark.parametrize(
    "text",
    [
        "item,n\na,10\nb,20\nc,30\nd,40\ne,50\nf,60",
        "item,n\na,100\nb,250\nc,50\nd,100",
        "day,item,n\n2030-01-01,a,21\n2030-01-02,b,36\n2030-01-03,c,57\n2030-01-04,d,5",
        "team,age,n\n" + "".join(f"t{t},{age},{t * age}\n" for t in (3, 7) for age in (40, 45, 55)),
        "code,n,cost\nCUP,1,2\nTOP,4,3\nIBM,6,7",
        "Sales passed 3 million\n\nitem,n\na,1\nb,4",
        "Cases per million\n\nitem,n\na,1\nb,4",
        "shop,n\nBest Buy,5.00\nGrocer,6.50",
        "item,n\npen,999\nink,640\ncup,12",
    ],
)
def test_ordinary_rows_raise_no_doubt(reader, text):
    assert reader.load(text).doubts(SUM) == ""


@pytest.mark.parametrize(
    ("text", "rows", "total"),
    [
        ("month,n\nMay,12\nJune,30\nJuly,7\nAugust,9\nSince July,16\nSo far,58", "4", "58"),
        ("day,n\n2030-01-01,12\n2030-02-01,30\n2030-03-01,7\nYTD,49\n% growth,3", "3", "49"),
        ("who,id,n,start,end\nme,,,4.00,\n,1,2.50,,\n,2,1.25,,\n,3,9,,\n,,,,16.75", "3", "12.75"),
        ("name,job,n\nAda,cook,41\nBo,vet,35\nSee,,\n,the,\n,,notes", "2", "76"),
        ("Spalte1;Spalte2\nitem;n\na;3\nb;9", "2", "12"),
        ("Report,Unnamed: 1,Unnamed: 2\nitem,size,n\na,1,3\nb,5,9", "2", "12"),
        ("station,n\na,4.5\nb,-999\nc,0\nd,-999\ne,1", "5", "5.5"),
    ],
)
def test_what_is_no_record_is_left_out(reader, text, rows, total):
    sql = "SELECT count(*), sum(n) FROM t"
    assert (reader.load(text).rows(sql), reader.doubts(sql)) == ([[rows, total]], "")


@pytest.mark.parametrize(
    ("text", "cause", "heeded"),
    [
        ("n,Valuta\n1.50,SEK\n2.00,NOK", "mixes", f"{SUM} GROUP BY valuta"),
        ("x,,n,,m\na,€,1.5,€,2.5\nb,$,2.0,€,4.5", "mixes", "SELECT sum(m) FROM t"),
        ("n,Einheit\n500,g\n2,kg", "mixes", f"{SUM} GROUP BY einheit"),
        ("n,currency\n1.50,GBP\n200,GBp", "mixes", f"{SUM} GROUP BY currency"),
        ("in £'000\n\nitem,n\na,1\nb,4", "1,000", "SELECT sum(n) * 1000 FROM t"),
        ("Angaben in Mio. EUR\n\nitem,n\na,1\nb,4", "1,000,000", "SELECT count(*) FROM t"),
        ("item,n\n,$m\na,1\nb,4", "1,000,000", "SELECT count(*) FROM t"),
        ("item,n\na,1\nb,4\n\nNote: in TEUR", "1,000", "SELECT count(*) FROM t"),
        ("art,n\nKauf,3\nVerkauf,2\nDividende,9", "purchases", f"{SUM} GROUP BY art"),
        ("action,n\nMarket buy,3.50\nLimit sell,2.00", "purchases", f"{SUM} GROUP BY action"),
        ("station,n\na,4.5\nb,9999.9\nc,2", "9999.9", "SELECT sum(nullif(n, 9999.9)) FROM t"),
        ("month,n\nMay,12\nJune,30\nJuly,7\n% change,3", "summary", None),
    ],
)
def test_unlike_amounts_are_doubted_until_the_query_minds_them(reader, text, cause, heeded):
    assert cause in reader.load(text).doubts(SUM)
    assert not heeded or reader.doubts(heeded) == ""


def test_a_query_by_calendar_is_doubted_only_if_an_offset_moves_a_row(reader):
    reader.load("seen,n\n2030-06-30T22:00:00-07:00,5\n2030-06-02T09:00:00-07:00,2")
    assert "seen_local" in reader.doubts(f"{SUM} WHERE month(seen) = 6")
    assert "seen_local" in reader.doubts(f"{SUM} WHERE seen < '2030-07-01'")
    assert reader.doubts(f"{SUM} WHERE year(seen) = 2030") == ""
    assert reader.doubts("SELECT max(seen) - min(seen) FROM t") == ""


def test_a_column_with_no_heading_is_numbered_by_its_place_in_the_file(reader):
    assert reader.load("2030-01-01,,5\n2030-01-02,,7").cells("SELECT column_3 FROM t") == ["5", "7"]
    assert reader.load("day,,n,\n2030-01-01,,5,1\n2030-01-02,,7,2").names == [
        "day",
        "n",
        "column_4",
    ]


def test_headings_in_three_rows_are_joined(reader):
    reader.load(
        "Shop,2030,,,,2031,\n,H1,,H2,,H1,\n,Units,Takings,Units,Takings,Units,Takings\n"
        "Ayr,1,25,3,47,5,61\nOban,7,83,9,15,2,38"
    )
    assert reader.names[::3] == ["shop", "_2030_h2_units", "_2031_h1_takings"]
    assert reader.cells("SELECT sum(_2031_h1_units) FROM t") == ["7"]


def test_a_rounded_sum_under_a_series_is_set_aside(reader):
    reader.load(
        "month,a,b\nJan,1318.09,1740\nFeb,1021.68,1640\nMar¹,1376.23,1830\nSo far,3720,5210"
    )
    assert reader.cells("SELECT sum(b) FROM t") == ["5210"]


def test_the_world_among_rates_is_doubted_unless_rows_are_picked(reader):
    reader.load("area,share\nBrazil,8.3\nIndia,11.8\nTogo,28.3\nWorld,12.6")
    assert "a row for the world" in reader.warnings("SELECT avg(share) FROM t")
    assert reader.warnings("SELECT share FROM t WHERE area = 'Togo'") == ""


def test_a_constant_is_no_breakdown(reader):
    kinds = zip("aabbccc", "uvwxyzq", strict=True)
    assert reader.load("kind,item,n\n" + "".join(f"{k},{i},555\n" for k, i in kinds)).notes == ""


def test_single_digits_that_add_up_by_chance_are_no_totals(reader):
    rooms = ["A 1", "hall", "B 2", "LAB"] * 2
    rows = [f"{room},{term},1" for room, term in zip(rooms, "11223344", strict=True)]
    table = reader.load("\n".join(["room,term,section", *rows]))
    assert table.doubts("SELECT sum(term) FROM t") == ""
