"""Deciding each column's type from its cells."""
