"""A tiny transformer learns to call tools. See README.md."""
