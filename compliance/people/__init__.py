"""Looking for people and what is held about them."""
