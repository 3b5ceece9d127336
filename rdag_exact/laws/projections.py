"""The maps π, π⁻¹ and ψ, and Cholesky parameters (Käufl, Sections 2 and 4), for exact or symbolic entries."""

from typing import Any

import sympy

from rdag_exact.algebra.definite import semidefinite_rank
from rdag_exact.data.sample import Sample, checked_sample
from rdag_exact.errors import NotApplicableError
from rdag_exact.errors.arguments import brief, instance
from rdag_exact.errors.limits import DENSE_ROWS
from rdag_exact.models.colouring import Label
from rdag_exact.models.invariant import InvariantModel
from rdag_exact.models.invariant.permutation_groups import orbits_of
from rdag_exact.parametrisations.names import symbols_for
from rdag_exact.proofs.verdict import Verdict

from .matrices import (
    CholeskyParameters,
    family,
    free_entries,
    places,
    regression,
    symmetric_matrix,
    symmetric_rows,
)


def invariant_matrix(model: InvariantModel) -> sympy.ImmutableMatrix:
    """Return the general matrix of P(U, G): one symbol for each orbit of entries, and zeros off the graph.

    Parameters
    ----------
    model : InvariantModel
        Its ``vertices`` give the order of the rows.
    """
    graph = instance("model", model, InvariantModel).numbered
    symbols = symbols_for("sigma", [*((x, x) for x in model.vertex_colour_keys), *model.edge_colour_keys])
    colours = [*graph.vertex_colour, *(graph.vertex_colour_count + t for t in graph.edge_colour)]
    return symmetric_matrix(graph.size, {at: symbols[k] for at, k in zip(free_entries(model), colours, strict=True)})


def projection(model: InvariantModel, matrix: Any) -> sympy.ImmutableMatrix:
    """Return π(W), the matrix with zeros where two blocks are not joined (Käufl, equation 3).

    Parameters
    ----------
    model : InvariantModel
    matrix : matrix, data frame or Sample
        Symmetric, with rows in the order of ``model.vertices``. A sample stands for its covariance S.
    """
    rows = symmetric_rows(model, matrix)
    return symmetric_matrix(len(rows), {(i, j): rows[i][j] for i, j in free_entries(model)})


def balance(model: InvariantModel, matrix: Any) -> sympy.ImmutableMatrix:
    """Return ψ(W), the average of ρWρᵀ over the group (Käufl, equation 5), as an average over orbits of entries.

    Parameters
    ----------
    model : InvariantModel
    matrix : matrix, data frame or Sample
        Symmetric, with rows in the order of ``model.vertices``. A sample stands for its covariance S.
    """
    rows = symmetric_rows(model, matrix)
    size, place = len(rows), model.position
    moves = [{place[x]: place[y] for x, y in model.variable_images(g).items()} for g in model.generators]
    on_pairs = (
        {_upper(i, j): _upper(moved[i], moved.get(j, j)) for i in moved for j in range(size)} for moved in moves
    )
    entries: dict[tuple[int, int], sympy.Expr] = {}
    for orbit in orbits_of([(i, j) for j in range(size) for i in range(j + 1)], on_pairs):
        entries.update(dict.fromkeys(orbit, sympy.Add(*(rows[i][j] for i, j in orbit)) / len(orbit)))
    return symmetric_matrix(size, entries)


def _upper(i: int, j: int) -> tuple[int, int]:
    return (i, j) if i <= j else (j, i)


def cholesky_parameters(model: InvariantModel, matrix: Any) -> dict[Label, CholeskyParameters]:
    """Return the Cholesky parameters of each block. Only the entries that π keeps are read.

    Parameters
    ----------
    model : InvariantModel
    matrix : matrix, data frame or Sample
        Symmetric, with rows in the order of ``model.vertices``. A sample stands for its covariance S.

    Raises
    ------
    ArgumentError
        If the matrix is not positive definite on some clique.

    Examples
    --------
    >>> import rdag_exact as rd
    >>> rd.cholesky_parameters(rd.InvariantModel(["x", "y"], [("x", "y")]), [[2, 1], [1, 2]])["y"]
    CholeskyParameters(coefficients=Matrix([[1/2]]), residual=Matrix([[3/2]]))
    """
    rows = symmetric_rows(model, matrix)
    return {block: regression(model, rows, block) for block in model.blocks}


def completion(model: InvariantModel, matrix: Any) -> sympy.ImmutableMatrix:
    """Return π⁻¹(Ω): the covariance that agrees with Ω on the graph, and whose inverse is zero off it.

    Parameters
    ----------
    model : InvariantModel
    matrix : matrix, data frame or Sample
        Symmetric, with rows in the order of ``model.vertices``. A sample stands for its covariance S.

    Raises
    ------
    ArgumentError
        If the matrix is not positive definite on some clique.
    """
    rows, earlier = symmetric_rows(model, matrix), list[int]()
    for block in model.block_order:
        own, parents = places(model, model.blocks[block]), places(model, model.parent_variables(block))
        others = sorted(set(earlier).difference(parents))
        for i, weights in zip(own, regression(model, rows, block).coefficients.tolist(), strict=True):
            for j in others:
                entry = sympy.Add(*(weight * rows[k][j] for weight, k in zip(weights, parents, strict=True)))
                rows[i][j] = rows[j][i] = entry if entry.is_Rational else sympy.factor_terms(sympy.cancel(entry))
        earlier += own
    return sympy.ImmutableMatrix(rows)


def madsen_criterion(model: InvariantModel, sample: Sample) -> Verdict:
    """Decide whether ψ(π(S)) is positive definite on each block with its parents.

    Madsen (Corollary 7.2) shows that the MLE then exists, is unique, and equals ψ(π(S)). Otherwise there is no MLE.

    Parameters
    ----------
    model : InvariantModel
    sample : Sample
        Of rational numbers.

    Returns
    -------
    Verdict
        For no, the witness lists the representatives of the orbits at fault; for yes it is empty.

    Examples
    --------
    >>> import rdag_exact as rd
    >>> one = rd.Sample.from_table({"x": [1], "y": [2]}, mean="zero")
    >>> [bool(rd.madsen_criterion(h(["x", "y"]), one)) for h in (rd.hypotheses.sphericity, rd.hypotheses.saturated)]
    [True, False]
    """
    moments = checked_sample(sample).moments(instance("model", model, InvariantModel).vertices)
    if moments.ring:
        raise NotApplicableError("madsen_criterion needs rational data; mle takes symbols and roots")
    faults: list[Label] = []
    for first, orbit in zip(model.representatives, model.orbits, strict=True):
        # Proposition 5.1: on a family, ψ is the average over the orbit. Positive factors do not matter here.
        families = [family(model, block) for block in orbit]
        DENSE_ROWS.check(size := len(families[0]), f"the block {brief(first)} with its parents")
        pairs = [(own[i], own[j]) for i in range(size) for j in range(size) for own in families]
        products = moments.products(*map(list, zip(*pairs, strict=True)))
        sums = [int(sum(products[k : k + len(orbit)])) for k in range(0, len(pairs), len(orbit))]
        if semidefinite_rank([sums[k : k + size] for k in range(0, len(sums), size)]) != size:
            faults.append(first)
    witness = faults.copy
    if faults:
        reason = f"ψ(π(S)) is singular on these blocks with their parents, so there is no MLE: {brief(faults)}."
        return Verdict("Madsen's criterion fails", False, reason, find_witness=witness)
    reason = "ψ(π(S)) is positive definite on each block with its parents, so it is the one MLE of Ω."
    return Verdict("Madsen's criterion holds", True, reason, find_witness=witness)
