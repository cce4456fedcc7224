"""Which model can be trusted with numbers? docs/eval.md is the user's view."""
