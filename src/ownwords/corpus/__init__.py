"""Dialogues: reading, downloading, splitting, and turning them into tensors."""
