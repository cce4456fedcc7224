"""Named results, computed again: resume and replay."""
