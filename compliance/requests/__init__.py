"""What erasure and access requests share: recording one, its text, and closing it."""
