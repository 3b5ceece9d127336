"""Search for models on which a claim fails."""
