"""Programs that use only the public API of llmcalc."""
