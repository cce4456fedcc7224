"""The types and word lists that every other package shares. It imports none of them."""
