"""A conversation, and the loop that answers each question."""
