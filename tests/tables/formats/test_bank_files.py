import pytest

from llmcalc.tables import TableError

ROWS = [["2025-01-02", "Rent", "-800.00"], ["2025-01-13", "Pay & bonus", "1200.50"]]


def ofx(*entries, account="1", closing="", until="20250131"):
    rows = "".join(
        f"<STMTTRN><TRNTYPE>OTHER<DTPOSTED>{day}<TRNAMT>{amount}<FITID>{key}<NAME>{name}</STMTTRN>"
        for day, amount, key, name in entries
    )
    ledger = f"<LEDGERBAL><BALAMT>{closing}<DTASOF>{until}</LEDGERBAL>" if closing else ""
    return (
        f"<STMTRS><CURDEF>USD<BANKACCTFROM><ACCTID>{account}</BANKACCTFROM>"
        f"<BANKTRANLIST><DTEND>{until}{rows}</BANKTRANLIST>{ledger}</STMTRS>"
    )


def sgml(*statements):
    return f"OFXHEADER:100\nVERSION:102\n\n<OFX>{''.join(statements)}</OFX>"


def camt(*entries, opening="OPBD", closing="500.50"):
    balances = "".join(
        f"<Bal><Tp><CdOrPrtry><Cd>{code}</Cd></CdOrPrtry></Tp><Amt Ccy='EUR'>{amount}</Amt>"
        "<CdtDbtInd>CRDT</CdtDbtInd></Bal>"
        for code, amount in ((opening, "100.00"), ("CLBD", closing))
    )
    return (
        "<?xml version='1.0'?><Document xmlns='urn:iso:std:iso:20022:tech:xsd:camt.053.001.02'>"
        f"<BkToCstmrStmt><Stmt>{balances}{''.join(entries)}</Stmt></BkToCstmrStmt></Document>"
    )


def entry(day, amount, side, text, status="BOOK"):
    parts = "<TxDtls><Amt Ccy='EUR'>1.00</Amt></TxDtls>" * 2
    return (
        f"<Ntry><Amt Ccy='EUR'>{amount}</Amt><CdtDbtInd>{side}</CdtDbtInd><Sts>{status}</Sts>"
        f"<BookgDt><Dt>{day}</Dt></BookgDt><NtryDtls>{parts}</NtryDtls>"
        f"<AddtlNtryInf>{text}</AddtlNtryInf></Ntry>"
    )


def mt940(opening, closing, *entries):
    rows = "".join(f":61:{line}NTRFNONREF\n:86:{text}\n" for line, text in entries)
    return f":20:A\n:25:1\n:28C:1\n:60F:C250101EUR{opening}\n{rows}:62F:C250131EUR{closing}\n-\n"


RENT = ("20250102235900[-5:EST]", "-800.00", "a1", "Rent")
PAY = ("20250113", "1200.50", "a2", "Pay &amp; bonus")
ENTRIES = (
    entry("2025-01-02", "800.00", "DBIT", "Rent"),
    entry("2025-01-13", "1200.50", "CRDT", "Pay &amp; bonus"),
)
JANUARY = mt940("100,", "500,50", ("250102D800,", "Rent"), ("250113C1200,5", "Pay & bonus"))
OFX_2 = """<?xml version="1.0"?><?OFX OFXHEADER="200"?><OFX><CCSTMTRS><BANKTRANLIST>
<STMTTRN><DTPOSTED>20250102</DTPOSTED><TRNAMT>-800,00</TRNAMT><NAME>Rent</NAME></STMTTRN>
<STMTTRN><DTPOSTED>20250113</DTPOSTED><TRNAMT>+1200.50</TRNAMT><MEMO/>
<NAME><![CDATA[Pay & bonus]]></NAME></STMTTRN></BANKTRANLIST></CCSTMTRS></OFX>"""
QIF = "!Type:Bank\nD1/ 2'25\nT-800.00\nPRent\nSHome\n$-700\nSHeat\n$-100\n^\n"
QIF += "D1/13'25\nT1,200.50\nPPay & bonus\n^\n"


@pytest.mark.parametrize(
    ("text", "proof"),
    [
        (sgml(ofx(RENT, PAY)), None),
        (OFX_2, None),
        (camt(*ENTRIES), "balances"),
        (camt(*ENTRIES, opening="PRCD"), "balances"),
        (camt(*ENTRIES, entry("2025-01-30", "5.00", "DBIT", "Held", "PDNG")), "balances"),
        (camt(*ENTRIES, closing="500.51"), "differs"),
        (JANUARY, "balances"),
        (JANUARY.replace("\n", "\r\n"), "balances"),
        (QIF, None),
    ],
    ids=lambda value: str(value)[:9],
)
def test_each_format_gives_the_same_columns(reader, text, proof):
    assert reader.load(text).rows("SELECT date, description, amount FROM t") == ROWS
    assert reader.loaded.tables[0].to_dict()["proof"] == proof


def test_the_proof_is_said_and_a_gap_is_a_doubt_on_every_query(reader):
    assert "2 rows · 100.00 + movements = 500.50, the closing balance" in reader.load(JANUARY).notes
    assert reader.doubts("SELECT count(*) FROM t") == ""
    reader.load(JANUARY.replace("500,50", "520,50"))
    assert "a gap of 20.00" in reader.doubts("SELECT count(*) FROM t")


def test_a_reversal_of_a_credit_is_money_out_and_a_booking_day_crosses_new_year(reader):
    reader.load(mt940("100,", "95,", ("2412310102RC7,", "a"), ("250103RD2,", "b")))
    assert reader.rows("SELECT date, amount FROM t") == [
        ["2025-01-02", "-7.00"],
        ["2025-01-03", "2.00"],
    ]


def test_accents_are_spelled_as_a_query_types_them(reader):
    reader.load(JANUARY.replace("Rent", "Cafe\u0301"))
    assert reader.cells("SELECT amount FROM t WHERE description = 'Café'") == ["-800.00"]


def test_a_file_may_hold_several_accounts(reader):
    reader.load(sgml(ofx(RENT), ofx(RENT, PAY, account="2")))
    sums = "SELECT account, sum(amount) FROM t GROUP BY 1 ORDER BY 1"
    assert reader.rows(sums) == [["1", "-800.00"], ["2", "400.50"]]


def test_the_banks_ids_settle_an_overlap_and_keep_a_true_repeat(reader):
    again = (*PAY[:2], "a3", PAY[3])
    reader.load_files(sgml(ofx(RENT, PAY)), sgml(ofx(PAY, again)))
    assert reader.cells("SELECT id FROM t ORDER BY 1") == ["a1", "a2", "a3"]
    assert reader.warnings() == ""


def test_closing_balances_alone_show_a_missing_download(reader):
    january = sgml(ofx(RENT, closing="200.00"))
    for closing, proof in (("195.00", "balances"), ("95.00", "differs")):
        later = sgml(ofx(("20250303", "-5.00", "c", "Fee"), closing=closing, until="20250331"))
        reader.load_files(january, later)
        assert (reader.loaded.tables[0].proof == "differs") == (proof == "differs")


def test_a_missing_statement_shows_as_a_gap(reader):
    reader.load_files(JANUARY, mt940("450,", "440,", ("250302D10,", "Fee")))
    assert "a gap of 50.50; a statement or some rows may be missing" in reader.warnings()


def test_dates_that_fit_either_order_are_not_guessed(reader):
    unclear = QIF.replace("1/13", "1/12")
    assert reader.load(unclear).types["date"] == "VARCHAR"
    assert "--date-order" in reader.warnings()
    assert reader.load(unclear, date_order="dmy").cells("SELECT max(date) FROM t") == ["2025-12-01"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (sgml(ofx(RENT))[:-9], "cut short"),
        (sgml(ofx(("20250102", "12x", "a", "Rent"))), '"12x" in place of an amount'),
        (sgml(ofx(("20251302", "12", "a", "Rent"))), "in place of a date"),
        (camt(*ENTRIES)[:-20], "XML"),
        (camt(*ENTRIES).replace("?>", "?><!DOCTYPE d [<!ENTITY a 'b'>]>"), "entities"),
        (JANUARY.replace("D800,", "800,"), "field 61"),
        (QIF.replace("^\n", "", 1), "two amounts"),
    ],
    ids=lambda value: value[:9],
)
def test_a_bad_file_is_refused_with_its_cause(reader, text, cause):
    with pytest.raises(TableError, match=cause):
        reader.load(text)
