"""Conditional independence throughout a model, and faithfulness."""
