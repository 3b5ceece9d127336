"""The orbit of a sample under A(G,c)_SL: its stability, and the witnesses."""
