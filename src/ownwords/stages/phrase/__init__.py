"""The stages of the phrase study."""
