"""Downloading a model, and converting it where needed."""
