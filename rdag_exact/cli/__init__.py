"""The `rdag` command: arguments in, results out, no mathematics."""
