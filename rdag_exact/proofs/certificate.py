"""The envelope of a certificate, which `docs/certificates.md` specifies."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.path_diagram import PathDiagram

from .checker.reading import FORMAT

Certificate: TypeAlias = dict[str, Any]


def model_record(model: ColouredGraph) -> dict[str, Any]:
    """Return a model as JSON-ready columns. Vertices and colours are positions; names are text for the reader."""
    graph = model.numbered
    record: dict[str, Any] = {
        "kind": model.kind,
        "vertices": list(map(str, model.vertices)),
        "vertex_colours": list(graph.vertex_colour),
        "tails": list(graph.tails),
        "heads": list(graph.heads),
        "edge_colours": list(graph.edge_colour),
        "vertex_colour_names": _text(model.vertex_colour_keys) or list(model.vertex_colour_names.values()),
        "edge_colour_names": _text(model.edge_colour_keys) or list(model.edge_colour_names.values()),
    }
    if isinstance(model, PathDiagram):
        record["covariances"] = list(map(list, graph.covariances))
        record["covariance_colour_names"] = list(model.covariance_colour_names.values())
    return record


def _text(keys: Sequence[Any]) -> list[str] | None:
    """Colours that are all strings are their own names, which saves half the time of a large, easy proof."""
    return list(keys) if set(map(type, keys)) == {str} else None


def certificate(model: ColouredGraph, claim: dict[str, Any], evidence: Any) -> Certificate:
    """Put a claim about a model, and its evidence, into the envelope."""
    return {"format": FORMAT, "model": model_record(model), "claim": claim, "evidence": evidence}
