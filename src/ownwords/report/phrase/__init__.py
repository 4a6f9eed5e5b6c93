"""The report of the phrase study."""
