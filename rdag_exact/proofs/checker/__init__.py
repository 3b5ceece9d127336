"""The certificate checker, one module a claim. It calls FLINT itself and shares no code with the search."""
