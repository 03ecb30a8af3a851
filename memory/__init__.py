"""Subjects and what is remembered about them: retain, recall, provenance, forget."""
