"""Writing replies with a model."""
