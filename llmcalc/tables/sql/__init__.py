"""Checking, correcting and running a query."""
