"""The officer's day: what is due, who has it, and what goes to the person."""
