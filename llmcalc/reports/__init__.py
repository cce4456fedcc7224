"""Workbooks, pages and pictures of what was computed."""
