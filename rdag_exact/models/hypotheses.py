"""The usual hypotheses about a covariance matrix, as invariant models and RCON models."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from .colouring import Label
from .invariant import InvariantModel
from .invariant.block_graph import named_blocks
from .symmetries import listed
from .undirected import RCON

__all__ = ["circular", "equal_covariances", "exchangeable", "independence", "saturated", "sphericity", "symmetric"]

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


def symmetric(variables: Iterable[Label], generators: Any) -> RCON:
    """Return the model of all covariance matrices that a group of permutations of the variables leaves unchanged.

    Parameters
    ----------
    variables : list
    generators : list
        As for an `InvariantModel`, such as ``"(l1 l2)(b1 b2)"``.

    Examples
    --------
    >>> import rdag_exact as rd
    >>> rd.hypotheses.symmetric(["l1", "b1", "l2", "b2"], "(l1 l2)(b1 b2)").dimension
    6
    """
    return saturated(variables).to_rcon().coloured_by_orbits(generators)


def exchangeable(blocks: Blocks) -> RCON:
    """Return compound symmetry: no permutation of the variables, or of whole blocks, changes the covariance.

    Parameters
    ----------
    blocks : mapping or list
        Variables, or blocks of them as for `equal_covariances`.

    Examples
    --------
    >>> import rdag_exact as rd
    >>> rd.hypotheses.exchangeable(["l1", "l2"])
    RCON.parse('l1: l1, l2; l1 -- l2')
    """
    return _invariant_under(equal_covariances(blocks))


def circular(blocks: Blocks, *, reflections: bool = False) -> RCON:
    """Return circular symmetry: a rotation of the variables, or of whole blocks, leaves the covariance unchanged.

    Parameters
    ----------
    blocks : mapping or list
        Variables or blocks, in their order round the circle.
    reflections : bool
        Whether reversing the circle leaves it unchanged too, so that the covariance between two blocks is a symmetric
        matrix. For single variables that follows anyway.

    Examples
    --------
    >>> import rdag_exact as rd
    >>> rd.hypotheses.circular(["north", "east", "south", "west"]).dimension
    3
    """
    names = list(named := _named(blocks))
    mirror = dict(zip(names, reversed(names), strict=True)) if reflections else {}
    return _invariant_under(InvariantModel(named, [], [_cycle(names), mirror]))


def _invariant_under(model: InvariantModel) -> RCON:
    return symmetric(model.vertices, [model.variable_images(generator) for generator in model.generators])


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
