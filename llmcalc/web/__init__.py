"""Downloading pages and reading their text."""
