"""Compatibility, equality with the RCON model, and whether A(G,c) is a group."""
