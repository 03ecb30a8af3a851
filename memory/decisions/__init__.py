"""Decisions, golden cases, fine-tuned models and batches."""
