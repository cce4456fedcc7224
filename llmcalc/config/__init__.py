"""Settings, and the user's own files: where they are, and what is remembered."""
