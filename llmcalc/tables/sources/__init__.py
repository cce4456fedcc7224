"""Where tables come from. `find.py` turns what the user typed into a `Source`."""
