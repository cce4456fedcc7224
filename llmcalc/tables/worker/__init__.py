"""The process that holds DuckDB."""
