"""The text format of models, which `docs/models.md` specifies."""
