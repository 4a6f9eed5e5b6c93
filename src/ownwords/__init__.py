"""A dialogue model for each user, from a handful of conversations."""
