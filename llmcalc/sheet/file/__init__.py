"""Sheet files: plain text that `/save` writes, and `/open` and `llmcalc run` read."""
