"""A query against its question, in both directions. docs/checks.md describes the accounts."""
