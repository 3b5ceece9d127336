"""Restricted concentration models (Makam, Reichenbach and Seigal, Definition 1.3)."""

from .coloured_graph import ColouredGraph


class RCON(ColouredGraph):
    """A Gaussian model on a coloured undirected graph: entries of one colour in the concentration matrix are equal.

    Parameters
    ----------
    vertices : mapping or list
        ``{label: colour}``, as for `RDAG`.
    edges : mapping or list
        ``{(one end, other end): colour}``, each edge once.

    Examples
    --------
    >>> import rdag_exact as rd
    >>> rd.RCON.parse("blue: 1, 2; red: 3 -- 1, 3 -- 2").dimension
    3
    """

    kind = "RCON"

    def uncoloured(self) -> "RCON":
        """Return the usual graphical model on the same graph, where each vertex and edge has its own colour."""
        return RCON(self.vertices, self.edges)
