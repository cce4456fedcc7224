"""Which source rows a query counted, and what became of the others."""
