"""The `ownwords` command. Imports are lazy, so that `--help` answers at once."""
