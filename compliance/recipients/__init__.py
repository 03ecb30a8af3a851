"""Telling downstream systems of an erasure (Art. 19)."""
