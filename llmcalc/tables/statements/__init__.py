"""Bank statements, from any kind of file, and the proof that their rows add up."""
