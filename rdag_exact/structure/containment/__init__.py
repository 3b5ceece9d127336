"""Whether one model lies in another."""
