"""Turns a report, in whatever format, into paragraphs and tables."""
