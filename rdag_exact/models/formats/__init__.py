"""Models in the notations of other programs."""
