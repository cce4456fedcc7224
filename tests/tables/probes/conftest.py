"""The tables of a small garden centre, with one flaw or trap for each probe."""

from datetime import date, timedelta

import pytest

from llmcalc.figures.question import parse_question
from llmcalc.tables import Loaded
from llmcalc.tables.probes.inquiry import Inquiry
from llmcalc.tables.worker.engine import TableEngine
from tests.tables.support import DEFAULTS

TABLES = {
    "sales": """sale_id,day,branch,state,client_id,total,delivery,note
        1,2024-04-01,Leeds,settled,1,40.00,5.00,Rose bush
        2,2024-04-30,York,settled,2,75.00,,
        3,2024-05-01,Leeds,returned,1,20.00,5.00,climbing rose
        4,2024-05-20,New Malden,settled,3,75.00,8.00,gift
        5,2025-04-12,York,returned,9,12.50,,primrose
        6,2025-05-31,Leeds,settled,2,100.00,6.00,gift""",
    "clients": "client_id,name,tier\n1,Ada,gold\n2,Bo,silver\n3,Cy,gold\n4,Di,silver",
    "parcels": "parcel_id,sale_id,kg\n71,1,2\n72,1,7\n73,2,4\n74,3,1\n75,4,9\n76,4,3",
    "growers": "grower,crates\nFern & Co,4\nfern & co.,6\nOakley,8\nA+,1\nA-,2",
    "shifts": "weekday,hours\nMonday,8\nFriday,6\nSaturday,4\nthursday,7",
    "imports": "item,currency,price,fx\nBulbs,EUR,90.00,0.85\nPots,GBP,40.00,1\nSoil,EUR,5.00,0.85",
    "stock": "item,quantity,unit,price\nBark,30,kg,2.00\nFeed,12,l,5.00\nGrit,8,kg,1.00",
    "fairs": "fair,fee\nGhent,€120\nBath,£80\nLille,€45",
    "till": """day,change,held
        2025-02-01,50.00,150.00
        2025-02-02,-20.00,130.00
        2025-02-03,35.00,165.00
        2025-02-04,-7.00,158.00""",
    "accounts": "owner,opened,balance\nAda,2023-01-05,10.00\nBo,2024-06-01,250.00",
    "refunds": "refund_id,amount\nR1,9.00\nR2,14.00\nR2,14.00\nR3,6.00",
    "tips": "waiter,amount\nAda,2.00\nAda,2.00\nBo,3.00",
    "visits": "day,people\n" + "\n".join(f"{date(2025, 1, 1) + timedelta(n)},9" for n in range(69)),
    "logins": "seen,n\n2025-03-30 09:00,1\n2025-03-31 17:30,2",
    "dues": "member_id,member_name,paid\n1,Ada,5\n2,Ada,7\n3,Bo,4",
    "staff": "staff_id,name,age,pay\n11,Ada,29,52000\n35,Bo,41,38000\n36,Cy,33,61000",
    "bank": "payee,amount\nWages,900.00\nRent,-400.00\nGrocer,-35.50",
    "card": "shop,amount\nOak Market 21,-54.20\nOak Mobile,-20\nCity Rail,-31\nRent Flat 4,-950\n"
    "Wages,2400",
    "baskets": "product,qty,unit_price\nPot,3,4.00\nPot,1,4.00\nSeed,6,1.50",
    "weights": "sack,mass\na,1.500\nb,2.250",
}


@pytest.fixture(scope="session")
def engine(tmp_path_factory):
    folder = tmp_path_factory.mktemp("probes")
    engine = TableEngine(folder, DEFAULTS)
    for name, text in TABLES.items():
        (folder / name).write_text("\n".join(map(str.strip, text.splitlines())), encoding="utf-8")
        engine.load(folder / name, Loaded(name, "", name, []))
    return engine


@pytest.fixture
def doubts(engine):
    def about(sql, question="", *, spent=0, **more):
        inquiry = Inquiry(parse_question(question), spent, **more)
        return engine.probe(engine.query(sql, None, ""), inquiry).doubts

    return about
