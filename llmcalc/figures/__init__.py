"""Reading numbers and dates in prose."""
