"""The map of blocks between two invariant models (Käufl, Section 6)."""

from rdag_exact.errors.arguments import instance
from rdag_exact.models.colouring import Label
from rdag_exact.models.invariant import InvariantModel


def homomorphism(null: InvariantModel, alternative: InvariantModel) -> dict[Label, Label] | None:
    """Return the map that merges the null's blocks into the alternative's and keeps edges, if there is one.

    An edge may also fall inside one block. The map concerns the graphs alone, and models can be nested without it,
    so `lrt` relies on `is_submodel` instead.

    Parameters
    ----------
    null, alternative : InvariantModel

    Returns
    -------
    dict or None
        ``{block of the null: block of the alternative}``.

    Examples
    --------
    >>> import rdag_exact as rd
    >>> rd.homomorphism(rd.InvariantModel(["x", "y"], [("x", "y")]), rd.hypotheses.saturated(["x", "y"]))
    {'x': 'all', 'y': 'all'}
    """
    instance("null", null, InvariantModel)
    instance("alternative", alternative, InvariantModel)
    home = {variable: block for block, members in alternative.blocks.items() for variable in members}
    if home.keys() != null.position.keys():
        return None
    images = {block: home[members[0]] for block, members in null.blocks.items()}
    edges = set(alternative.block_edges)
    keeps_blocks = all(home[x] == images[block] for block, members in null.blocks.items() for x in members)
    keeps_edges = all(images[v] == images[w] or (images[v], images[w]) in edges for v, w in null.block_edges)
    return images if keeps_blocks and keeps_edges else None
