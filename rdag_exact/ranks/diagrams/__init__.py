"""The number of samples that bounds the likelihood of a path diagram."""
