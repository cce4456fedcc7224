"""The words that mark a row as a summary of others. The patterns suit both Python and DuckDB."""

_TOTAL = (
    "(grand |sub[- ]?)?totals?|sum|summe|gesamt(summe|betrag|ergebnis)?|insgesamt|zwischensumme"
    "|(eind|sub)?totaal|totale|totalt|totaux|sous-total|suma|summa|somme|soma|razem|celkem|toplam"
    "|yhteensä|i alt|összesen|итого|всего|合計|合计|总计|総計|總計|小計|小计|합계"
)
_OF_WHAT = "amount|sum|value|due|result|général|general|geral|complessivo"
_BALANCE = (
    "(opening|closing|beginning|starting|ending|previous|final) balance( as (of|at) .*)?"
    "|balance ([bc]/?[fd]|(brought|carried) forward)"
    "|(anfangs|end|schluss|begin|eind)saldo|(alter |neuer )?kontostand"
    "|saldo (inicial|final|anterior|iniziale|finale)|(ancien|nouveau) solde|solde (initial|final)"
)
_PROFIT = "(net|gross) (income|profit|loss)"
_EVERYONE = (
    "both sexes|all (persons|people|ages|sexes|genders|races|households|regions|areas|countries"
    "|states|categories|groups|industries|sectors|types|causes|products|departments)"
)
AVERAGE = r"(?i)\W*(average|mean|median)\W*"

# Matches a whole cell that is certainly the label of a summary row.
PLAIN_LABEL = (
    rf"(?i)\W*(({_TOTAL})( ({_OF_WHAT}))?|all|overall|average|mean|median|{_BALANCE}|{_PROFIT})\W*"
)
# Also "Total North", "North total" and "All ages", which could also be ordinary names.
LABEL = rf"(?i)^({PLAIN_LABEL[4:]}|{_EVERYONE})$|^\W*({_TOTAL})[ :(]| ({_TOTAL}|ergebnis)[\W\d]*$"
