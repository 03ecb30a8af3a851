"""Incident reviews: from the memories behind a harmful answer to a sealed report."""
