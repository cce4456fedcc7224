"""Exact fractions, and real numbers with certified digits."""
