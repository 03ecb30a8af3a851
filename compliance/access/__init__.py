"""Access requests (Art. 15): a copy of what is held about a person, from the same inventory as an erasure."""
