"""The tools that every chat has."""
