"""The report of the persona study."""
