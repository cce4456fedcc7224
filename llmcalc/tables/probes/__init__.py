"""Tests a query against the data, for signs that it was set up wrongly. See docs/checks.md."""
