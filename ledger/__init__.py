"""Tenants and actors, the chain, the vault, checkpoints and verification."""
