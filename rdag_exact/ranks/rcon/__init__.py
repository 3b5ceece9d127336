"""Thresholds of RCON models."""
