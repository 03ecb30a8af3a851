"""Telling downstream systems of an erasure."""
