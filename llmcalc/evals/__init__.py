"""`llmcalc eval`: compares models on questions with known answers. See docs/eval.md."""
