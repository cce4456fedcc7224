"""Queries that run on a database server. See docs/databases.md."""
