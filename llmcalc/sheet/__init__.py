"""A graph of named results, computed again: resume, replay, `/set` and sheet files."""
