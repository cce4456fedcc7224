"""The marks with which a statement puts an amount on one side of an account."""

from llmcalc.core.currencies import codes_of

# S and H are the German Soll and Haben. A single letter counts only in a column of amounts.
DEBITS = ("DEBIT", "DR", "DB", "D", "S")
CREDITS = ("CREDIT", "CR", "C", "H")
CRORE = "CR"  # the same letters, after an amount in rupees


def is_rupees(currency: str) -> bool:
    return codes_of(currency)[0] == "INR"
