"""The parametric bootstrap, with all replicates fitted at once in floating point."""
