"""Reads PDF and Word files: their paragraphs, their tables and the statements printed in them."""
