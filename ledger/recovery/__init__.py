"""Backups, and bringing the databases back into line with the anchors."""
