"""Everything that an outsider needs to check our evidence. Nothing here imports Django."""
