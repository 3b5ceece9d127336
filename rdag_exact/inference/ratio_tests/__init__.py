"""Likelihood ratio tests on data."""
