"""Checks the figures of a finished report, against each other and against data."""
