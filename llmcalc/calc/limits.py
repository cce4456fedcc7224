"""How much one calculation may take. docs/calculator.md states each of these."""

MAX_LENGTH = 1_000_000  # characters of input
MAX_NESTING = 50  # each level takes up to 19 of the 1,000 frames that Python allows
MAX_CALL_DEPTH = 50  # of the user's own functions
MAX_PAYMENTS = 5000  # rows of an amortisation table
MAX_DIGITS = 1_000_000  # of an exact number; a larger one is approximated
MAX_BITS = MAX_DIGITS * 3322 // 1000
MAX_DENOMINATOR_BITS = MAX_BITS // 10  # reducing a fraction is far slower than multiplying
MAX_SHOWN_DIGITS = 10_000
MAX_ITEMS = 100_000  # of a list that an expression makes
MAX_SECONDS = 1.0  # of processor time, so that a busy machine refuses nothing more
CHARACTERS_A_SECOND = 10_000  # a long input has more time, since reading it is work too
MAX_EXTRA_SECONDS = 9.0


def seconds_for(text: str) -> float:
    return MAX_SECONDS + min(len(text) / CHARACTERS_A_SECOND, MAX_EXTRA_SECONDS)
