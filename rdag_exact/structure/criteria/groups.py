"""Whether A(G,c) is a group (Makam, Reichenbach and Seigal, Proposition B.2)."""

from functools import partial

from rdag_exact.algebra.characteristic import checked_characteristic
from rdag_exact.models.directed import RDAG, clash_text
from rdag_exact.parametrisations.arguments import require_directed
from rdag_exact.parametrisations.products import Failure, group_product
from rdag_exact.proofs.verdict import Verdict
from rdag_exact.structure.certificates import criterion_certificate
from rdag_exact.structure.wording import colour_of, in_characteristic, modulo, two_edges_text, witness_parts

from .failures import group_failure


def is_group(model: RDAG, *, characteristic: int = 0) -> Verdict:
    """Decide whether the set of matrices A(G,c) is a group, by the butterfly criterion.

    Parameters
    ----------
    model : RDAG
        A colouring that is not compatible never gives a group.
    characteristic : int
        A prime p asks the same over the algebraic closure of F_p.

    Returns
    -------
    Verdict
        Its witness is a `MultiplicationTable` for yes and a `GroupCounterexample` for no.
    """
    model, characteristic = require_directed(model, "is_group"), checked_characteristic(characteristic)
    failure = group_failure(model.numbered, characteristic)
    return Verdict(
        f"A(G,c) is {'not ' if failure else ''}a group{in_characteristic(characteristic)}",
        failure is None,
        _reason(model, failure, characteristic) if failure else _conditions(characteristic),
        find_witness=partial(_witness, model, failure, characteristic),
        certify=partial(criterion_certificate, "is_group", model, failure, characteristic),
        details=witness_parts,
    )


def _witness(model: RDAG, failure: Failure | None, characteristic: int) -> object:
    from .group_witnesses import GroupCounterexample, MultiplicationTable

    if failure:
        return GroupCounterexample(model, characteristic, failure)
    return MultiplicationTable(model, characteristic)


def _conditions(characteristic: int) -> str:
    if characteristic:
        return f"Conditions (a) and (b) of Proposition B.2 hold when paths are counted{modulo(characteristic)}."
    return (
        "Proposition B.2 applies: the colouring is compatible, (a) the graph is transitive, "
        "and (b) edges of one colour have isomorphic butterfly graphs."
    )


def _reason(model: RDAG, failure: Failure, characteristic: int) -> str:
    if clash := clash_text(model):
        return f"The colouring is not compatible, which never gives a group: {clash}."
    graph, (i, j) = model.numbered, failure.entry
    child, parent = model.vertices[i], model.vertices[j]
    if failure.other is None and not characteristic:
        middle = model.vertices[min(graph.incoming[i].keys() & graph.outgoing[j].keys())]
        return (
            f"Condition (a) of Proposition B.2 fails: the graph is not transitive, "
            f"as it has {parent} -> {middle} -> {child} but not {parent} -> {child}."
        )
    if failure.other and graph.vertex_colour[j] != graph.vertex_colour[failure.other[1]]:
        colours = model.vertex_colours[parent], model.vertex_colours[model.vertices[failure.other[1]]]
        fault = f"their parents have the colours {colours[0]} and {colours[1]}"
    else:
        (last, first), one, other = group_product(graph).difference(failure, characteristic)
        paths = f"paths coloured {colour_of(model, first - model.dimension)} then {colour_of(model, last)}"
        if failure.other is None:
            return (
                f"Condition (a) of Proposition B.2 fails: there is no edge {parent} -> {child}, but the number of "
                f"{paths} from {parent} to {child} is {one}, which is not 0{modulo(characteristic)}."
            )
        fault = f"the numbers of {paths} in their butterfly graphs are {one} and {other}"
        fault += f", which differ{modulo(characteristic)}" if characteristic else ""
    assert failure.other
    edges = two_edges_text(model, failure.entry, failure.other)
    return f"Condition (b) of Proposition B.2 fails: {edges}, but {fault}."
