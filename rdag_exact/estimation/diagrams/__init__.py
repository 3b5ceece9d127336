"""Maximum likelihood for path diagrams."""
