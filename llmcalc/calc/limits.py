"""How much one calculation may take. docs/calculator.md states each of these."""

MAX_LENGTH = 1_000_000  # characters of input
MAX_NESTING = 100
MAX_DIGITS = 1_000_000  # of an exact number; a larger one is approximated
MAX_BITS = MAX_DIGITS * 3322 // 1000
MAX_DENOMINATOR_BITS = MAX_BITS // 10  # reducing a fraction is far slower than multiplying
MAX_SHOWN_DIGITS = 10_000
MAX_ITEMS = 100_000  # of a list that an expression makes
MAX_SECONDS = 1.0  # of processor time, so that a busy machine refuses nothing more
