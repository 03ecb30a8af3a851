"""What every API route shares: keys, bodies, problems, repeats and the schema."""
