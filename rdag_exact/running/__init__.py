"""Workers, progress and checkpoints for long jobs. Knows no statistics."""
