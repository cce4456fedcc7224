"""Models behind the three HTTP APIs."""
