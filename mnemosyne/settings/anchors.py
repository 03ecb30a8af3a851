"""Where checkpoints are published and time-stamped."""
