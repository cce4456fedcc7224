"""Readers of the formats in which banks send statements. Each gives a list of `Statement`."""
