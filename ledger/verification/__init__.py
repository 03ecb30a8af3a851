"""Checks of the chain, of the chain against its anchors, and of the stored records against the chain."""
