"""Read the parts of a certificate, trusting none of them."""

import re
from collections.abc import Sequence
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from flint import fmpq, fmpz

from rdag_exact.errors.limits import CHARACTERISTIC_BITS

FORMAT = "rdag_exact/1"

_RATIONAL = re.compile(r"-?[0-9]+(/[1-9][0-9]*)?")


class Rejected(Exception):
    """The certificate does not prove its claim."""


def require(condition: object, reason: str) -> None:
    """Reject the certificate unless the condition holds."""
    if not condition:
        raise Rejected(reason)


class Allowance:
    """The steps that one piece of evidence may cost, so that a short certificate cannot ask for endless work."""

    def __init__(self, steps: int) -> None:
        self.steps = steps

    def spend(self, steps: int) -> None:
        """Pay for work before doing it."""
        self.steps -= steps
        require(self.steps >= 0, "the work of checking its evidence is past the limit")


def fields(record: Any, *keys: str) -> list[Any]:
    """Return the values of an object that has these keys and no others: an unknown key would go unchecked."""
    require(isinstance(record, dict) and set(record) == set(keys), f"expected an object with {', '.join(keys)}")
    return [record[key] for key in keys]


def integer(value: Any, least: int = 0, most: int = 2**53) -> int:
    """Return a JSON integer in a range."""
    require(type(value) is int and least <= value <= most, f"expected an integer from {least} to {most}")
    return int(value)


def positions(values: Any, size: int) -> list[int]:
    """Return a list of integers from 0 to ``size - 1``."""
    valid = isinstance(values, list) and all(type(value) is int and 0 <= value < size for value in values)
    require(valid, f"expected a list of positions below {size}")
    return list(values)


def rational(text: Any) -> fmpq:
    """Return a number written as a string, ``"-12"`` or ``"3/4"``."""
    require(isinstance(text, str) and _RATIONAL.fullmatch(text), "expected a number as a string, such as '-3/4'")
    return fmpq(*map(fmpz, text.split("/")))


def whole(text: Any) -> int:
    """Return an integer written as a string."""
    value = rational(text)
    require(value.q == 1, "expected an integer, not a fraction")
    return int(value.p)


def characteristic(text: Any) -> int:
    """Return 0 or a prime, written as a string."""
    value = whole(text)
    require(0 <= value < 2**CHARACTERISTIC_BITS.most, "the characteristic is out of range")
    require(value == 0 or _is_prime(value), "the characteristic is not 0 or a prime")
    return value


@lru_cache(maxsize=8)
def _is_prime(value: int) -> bool:
    return bool(fmpz(value).is_prime())


class Model(NamedTuple):
    """A valid coloured graph. ``edges`` holds (tail, head, colour); so does ``covariances``, for bidirected edges.

    ``order`` puts parents first, and is empty for a path diagram with a cycle.
    """

    kind: str
    labels: list[str]
    vertex_colours: list[int]
    edges: list[tuple[int, int, int]]
    vertex_colour_names: list[str]
    edge_colour_names: list[str]
    order: list[int]
    covariances: Sequence[tuple[int, int, int]] = ()
    covariance_colour_names: Sequence[str] = ()

    @property
    def directed(self) -> bool:
        """Whether this is an RDAG rather than an RCON model, for a claim that knows only those."""
        require(self.kind != "PathDiagram", "this claim is not about a path diagram")
        return self.kind == "RDAG"


def read_model(record: Any) -> Model:
    """Return a model, after checking that it is a simple graph, acyclic if an RDAG, that uses all its colours."""
    if isinstance(record, dict) and record.get("kind") == "PathDiagram":
        return _read_diagram(record)
    return _read_graph(record)


def _read_diagram(record: dict[str, Any]) -> Model:
    rest = dict(record)
    triples, names = rest.pop("covariances"), rest.pop("covariance_colour_names")
    model = _read_graph(rest)
    require(isinstance(triples, list), "the covariances must be a list")
    columns = {key: [triple[k] for triple in triples] for k, key in enumerate(["tails", "heads", "edge_colours"])}
    require(all(len(triple) == 3 for triple in triples), "a covariance needs two vertices and a colour")
    pairs = _read_graph(rest | columns | {"kind": "RCON", "edge_colour_names": names})
    return model._replace(covariances=pairs.edges, covariance_colour_names=names)


def _read_graph(record: Any) -> Model:
    keys = "kind vertices vertex_colours tails heads edge_colours vertex_colour_names edge_colour_names"
    kind, labels, vertex_colours, tails, heads, edge_colours, vertex_names, edge_names = fields(record, *keys.split())
    require(kind in ("RDAG", "RCON", "PathDiagram"), "the kind of model is not RDAG, RCON or PathDiagram")
    for names in labels, vertex_names, edge_names:
        require(isinstance(names, list) and all(type(name) is str for name in names), "names must be strings")
    size = len(labels)
    require(size == len(vertex_colours) > 0, "each vertex needs one colour")
    require(len(tails) == len(heads) == len(edge_colours), "each edge needs a tail, a head and a colour")
    for colours, names in (vertex_colours, vertex_names), (edge_colours, edge_names):
        require(len(set(positions(colours, len(names)))) == len(names), "a colour is not used")
    edges = list(zip(positions(tails, size), positions(heads, size), edge_colours, strict=True))
    require(all(tail != head for tail, head, _ in edges), "the graph has a loop")
    pairs = {
        tail * size + head if tail < head or kind == "PathDiagram" else head * size + tail for tail, head, _ in edges
    }
    require(len(pairs) == len(edges), "an edge is repeated")
    parents: dict[int, list[int]] = {vertex: [] for vertex in range(size)}
    for tail, head, _ in edges if kind != "RCON" else ():
        parents[head].append(tail)
    try:
        order = list(TopologicalSorter(parents).static_order())
    except CycleError:
        require(kind == "PathDiagram", "the graph has a cycle")
        order = []
    return Model(kind, labels, vertex_colours, edges, vertex_names, edge_names, order)


def is_compatible(model: Model) -> bool:
    """Whether edges of one colour always have children of one colour."""
    child_colours = {(colour, model.vertex_colours[head]) for _, head, colour in model.edges}
    return len(child_colours) == len(model.edge_colour_names)


def samples_for_mean(mean: Any) -> int:
    """Return the number of samples that the mean of a claim costs."""
    if isinstance(mean, dict):
        return integer(fields(mean, "groups")[0], 2)
    require(mean in ("zero", "estimate"), "the mean must be zero or estimate")
    return int(mean == "estimate")


def mean_text(estimated: int) -> str:
    """Return a number of estimated means in words."""
    return {0: "a zero mean", 1: "an estimated mean"}.get(estimated, f"{estimated} estimated means")
