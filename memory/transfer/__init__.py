"""Memories on their way in and out: import, export and claim."""
