"""Fit any RCON model. Its likelihood is concave in K = Ψ; see docs/mathematics/undirected-models.md."""
