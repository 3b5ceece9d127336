"""The usual hypotheses about a covariance matrix, as invariant models."""

from collections.abc import Iterable, Mapping, Sequence

from .colouring import Label
from .invariant import InvariantModel
from .invariant.block_graph import listed, named_blocks

__all__ = ["equal_covariances", "independence", "saturated", "sphericity"]

Blocks = Mapping[Label, Iterable[Label]] | Iterable[Iterable[Label] | Label]


def saturated(variables: Iterable[Label]) -> InvariantModel:
    """Return the model of all covariance matrices: one block, named ``"all"``."""
    return InvariantModel({"all": listed("variables", variables)})


def independence(blocks: Blocks) -> InvariantModel:
    """Return the model in which blocks of variables are independent.

    Parameters
    ----------
    blocks : mapping or list
        ``{block: [variables]}``, a list of lists, which become the blocks 1, 2, ..., or a list of variables.
    """
    return InvariantModel(_named(blocks))


def sphericity(variables: Iterable[Label]) -> InvariantModel:
    """Return the model Σ = σ²I."""
    return equal_covariances(named_blocks(listed("variables", variables)))


def equal_covariances(blocks: Blocks) -> InvariantModel:
    """Return the model in which blocks are independent and have one covariance matrix.

    Against `independence` of the same blocks, this is Bartlett's and Box's test for samples of equal size.

    Parameters
    ----------
    blocks : mapping or list
        As for `independence`. Variables are matched by their position in the block.

    Examples
    --------
    >>> import rdag_exact as rd
    >>> rd.hypotheses.equal_covariances([["l1", "b1"], ["l2", "b2"]])
    InvariantModel.parse('block 1: l1, b1; block 2: l2, b2; symmetry: (1 2)')
    """
    named = _named(blocks)
    names = list(named)
    return InvariantModel(named, [], [_cycle(names[:2]), _cycle(names)])


def _cycle(names: Sequence[Label]) -> dict[Label, Label]:
    return dict(zip(names, [*names[1:], *names[:1]], strict=True))


def _named(blocks: Blocks) -> dict[Label, tuple[Label, ...]]:
    if isinstance(blocks, Mapping):
        return named_blocks(blocks)
    members = listed("blocks", blocks)
    single = [isinstance(member, str) or not isinstance(member, Iterable) for member in members]
    if all(single):
        return named_blocks(members)
    return named_blocks({k + 1: [member] if single[k] else member for k, member in enumerate(members)})
