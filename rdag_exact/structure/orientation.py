"""Direct the edges of an RCON model so that the RDAG model is the same, or show that no direction does."""

from functools import partial

from rdag_exact.display.parts import Part
from rdag_exact.errors import ArgumentError, NotApplicableError
from rdag_exact.errors.arguments import brief, instance
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.directed import RDAG
from rdag_exact.models.path_diagram import PathDiagram, without_diagrams
from rdag_exact.models.undirected import RCON
from rdag_exact.proofs.verdict import Verdict

from .certificates import criterion_certificate
from .removal import ColourRemoval
from .wording import picture

_LISTED_EDGES = 12


def find_orientation(model: RCON) -> Verdict:
    """Find directions for the edges of an RCON model that give the same model as an RDAG, or show that none do.

    Where there is none, the RCON model is not an RDAG model on any other coloured graph either.

    Parameters
    ----------
    model : RCON

    Returns
    -------
    Verdict
        For yes, the witness is the `RDAG`, with the same colours, and the certificate is that of `equals_rcon` for it.
        For no, the witness is ``{vertex colour: why it cannot come last}`` on a set of colours of which one would
        have to come last, and there is no certificate.
    """
    removal = ColourRemoval(instance("model", model, RCON))
    if obstacles := removal.remove(range(len(model.vertex_colour_keys))):
        named = {model.vertex_colour_keys[colour]: obstacles[colour] for colour in sorted(obstacles)}
        colour, fault = next(iter(named.items()))
        reason = f"None of the vertex colours {brief(list(named))} can come last among them: for {colour}, {fault}."
        statement = "No orientation gives the same RDAG model"
        return Verdict(statement, False, reason, find_witness=named.copy, details=partial(_details, model))
    graph, step = model.numbered, [removal.removed[colour] for colour in model.numbered.vertex_colour]
    ends = [(j, i) if step[i] < step[j] else (i, j) for i, j in zip(graph.tails, graph.heads, strict=True)]
    edges = [(model.vertices[parent], model.vertices[child]) for parent, child in ends]
    oriented = RDAG(model.vertex_colours, dict(zip(edges, model.edge_colours.values(), strict=True)))
    listed = ", ".join([*map(oriented.edge_text, edges[:_LISTED_EDGES]), *["..."] * (len(edges) > _LISTED_EDGES)])
    return Verdict(
        "An orientation gives the same RDAG model",
        True,
        f"Theorem 3.4 holds with the edges {listed}." if edges else "There is no edge to direct.",
        find_witness=partial(_itself, oriented),
        certify=partial(criterion_certificate, "equals_rcon", oriented, None, 0),
        details=partial(_details, oriented),
    )


def rdag_or_rcon(model: object, purpose: str) -> RDAG | RCON:
    """Return a model with the same distributions, for a question about those alone. ``purpose`` names the caller."""
    if isinstance(model, PathDiagram):
        model = model.equivalent_rdag or without_diagrams(model, purpose)
    if not isinstance(model, RDAG | RCON):
        raise ArgumentError(f"{purpose} needs a model, such as an RDAG or an RCON, not {type(model).__name__}")
    return model


def directed_form(model: ColouredGraph, purpose: str) -> RDAG:
    """Return an RDAG as it is, and an RCON model as an equal RDAG. ``purpose`` names the caller in a refusal."""
    if isinstance(model := rdag_or_rcon(without_diagrams(model, purpose), purpose), RDAG):
        return model
    verdict = find_orientation(model)
    if not verdict:
        raise NotApplicableError(
            f"{purpose} needs a DAG, and no orientation of this RCON model gives the same model; "
            "find_orientation says why"
        )
    return instance("witness", verdict.witness, RDAG)


def _itself(model: RDAG) -> RDAG:
    return model


def _details(model: ColouredGraph, _: Verdict) -> list[Part]:
    return [picture(model)]
