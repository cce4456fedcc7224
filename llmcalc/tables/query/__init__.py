"""A query as typed data, with every name resolved. Nothing here imports DuckDB."""
