"""Training a shared model, and fitting it to one user."""
