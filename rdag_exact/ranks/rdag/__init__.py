"""Thresholds and generic ranks of RDAG models."""
