"""Whether an RDAG model is the RCON model on the same coloured graph (Makam, Reichenbach and Seigal, Theorem 3.4)."""

from functools import partial

from rdag_exact.algebra.characteristic import checked_characteristic
from rdag_exact.models.directed import RDAG, clash_text
from rdag_exact.parametrisations.arguments import require_directed
from rdag_exact.parametrisations.products import Failure, concentration_product
from rdag_exact.proofs.verdict import Verdict
from rdag_exact.structure.certificates import criterion_certificate
from rdag_exact.structure.wording import colour_of, in_characteristic, modulo, two_edges_text, witness_parts

from .failures import rcon_failure


def equals_rcon(model: RDAG, *, characteristic: int = 0) -> Verdict:
    """Decide whether an RDAG model equals the RCON model on the same coloured graph without directions.

    Parameters
    ----------
    model : RDAG
        A colouring that is not compatible never gives equality.
    characteristic : int
        A prime p asks whether Ψ has the RCON model's zeros and equalities as polynomials over F_p.

    Returns
    -------
    Verdict
        Its witness is an `RconIdentities` for yes and an `RconCounterexample` for no.
    """
    model, characteristic = require_directed(model, "equals_rcon"), checked_characteristic(characteristic)
    failure = rcon_failure(model.numbered, characteristic)
    if characteristic:
        verb = "break" if failure else "keep"
        statement = f"The entries of Ψ {verb} the RCON identities{in_characteristic(characteristic)}"
    else:
        statement = f"The RDAG model {'differs from' if failure else 'equals'} its RCON model"
    return Verdict(
        statement,
        failure is None,
        _reason(model, failure, characteristic) if failure else _conditions(characteristic),
        find_witness=partial(_witness, model, failure, characteristic),
        certify=partial(criterion_certificate, "equals_rcon", model, failure, characteristic),
        details=witness_parts,
    )


def _witness(model: RDAG, failure: Failure | None, characteristic: int) -> object:
    from .rcon_witnesses import RconCounterexample, RconIdentities

    return RconCounterexample(model, characteristic, failure) if failure else RconIdentities(model, characteristic)


def _conditions(characteristic: int) -> str:
    if characteristic:
        return f"Conditions (a) to (c) of Theorem 3.4 hold when children are counted{modulo(characteristic)}."
    return (
        "Theorem 3.4 applies: the colouring is compatible, (a) there is no unshielded collider, (b) vertices of one "
        "colour have isomorphic graphs G_i, and (c) edges of one colour have isomorphic graphs G_(j→i)."
    )


def _reason(model: RDAG, failure: Failure, characteristic: int) -> str:
    if clash := clash_text(model):
        return f"The colouring is not compatible, which never gives equality: {clash}."
    graph, (i, j) = model.numbered, failure.entry
    first, second = model.vertices[i], model.vertices[j]
    if failure.other is None and not characteristic:
        child = model.vertices[min(graph.outgoing[i].keys() & graph.outgoing[j].keys())]
        return f"Condition (a) of Theorem 3.4 fails: {first} -> {child} <- {second} is an unshielded collider."
    monomial, one, other = concentration_product(graph, directed=True).difference(failure, characteristic)
    s, t = (colour_of(model, variable) for variable in monomial[1:])
    children = f"common children by edges of the colours {s} and {t}"
    if failure.other is None:
        return (
            f"Condition (a) of Theorem 3.4 fails: {first} and {second} are not joined, but the number of their "
            f"{children} is {one}, which is not 0{modulo(characteristic)}."
        )
    counts = f"{one} and {other}, which differ{modulo(characteristic)}" if characteristic else f"{one} and {other}"
    if i == j:
        return (
            f"Condition (b) of Theorem 3.4 fails: the vertices {first} and {model.vertices[failure.other[0]]} share "
            f"the colour {model.vertex_colours[first]}, but their numbers of outgoing edges of the colour {s} "
            f"are {counts}."
        )
    return (
        f"Condition (c) of Theorem 3.4 fails: {two_edges_text(model, failure.entry, failure.other)}, "
        f"but the numbers of their ends' {children} are {counts}."
    )
