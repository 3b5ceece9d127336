"""One sympy symbol a colour, named after it."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, TypeAlias

import sympy
from sympy.printing.latex import modifier_dict, translate

from rdag_exact.errors import NotApplicableError
from rdag_exact.errors.arguments import brief, instance, one_of
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.colouring import Colour, Own

Form: TypeAlias = Literal["regression", "cholesky"]

_PREFIXES = {"regression": ("omega", "lambda"), "cholesky": ("d", "a"), "rcon": ("delta", "rho")}
_ACCENTS = tuple(modifier_dict)
_WORD = re.compile(r"[^\W_]+")


class ColourSymbols(NamedTuple):
    """``{colour: symbol}`` for the vertex colours and for the edge colours."""

    vertices: dict[Colour, sympy.Symbol]
    edges: dict[Colour, sympy.Symbol]


class _Subscripted(sympy.Symbol):  # type: ignore[misc]
    """A symbol that sympy would typeset wrongly: omega_warm with an upright "wa", or sigma_1_12 like sigma_11_2."""

    def _latex(self, printer: Any) -> str:
        prefix, *words = (x if _is_accent(x) else translate(x) for x in self.name.split("_"))
        return f"{prefix}_{{{','.join(words)}}}"


def _is_accent(word: str) -> bool:
    return word.lower().endswith(_ACCENTS)


def colour_symbols(model: ColouredGraph, form: Form = "regression") -> ColourSymbols:
    """Return the symbols that the symbolic matrices of a model use.

    A name keeps the letters and digits of its colour, and writes -1 as m1. Names that would agree get numbers.

    Parameters
    ----------
    model : RDAG, RCON or PathDiagram
    form : {"regression", "cholesky"}
        For an RDAG: ω and λ, or the entries d and a of A(G,c). An RCON model has δ and ρ.
    """
    one_of("form", form, ("regression", "cholesky"))
    if instance("model", model, ColouredGraph).kind == "PathDiagram" and form == "cholesky":
        raise NotApplicableError("a path diagram has no Cholesky form: that needs a DAG")
    return prefixed_symbols(model, *_PREFIXES["rcon" if model.kind == "RCON" else form])


def covariance_symbols(model: ColouredGraph) -> dict[Colour, sympy.Symbol]:
    """Return the symbol γ of each colour of a path diagram's bidirected edges, as its symbolic matrices use them.

    Parameters
    ----------
    model : PathDiagram
    """
    keys = getattr(instance("model", model, ColouredGraph), "covariance_colour_keys", ())
    return dict(zip(keys, symbols_for("gamma", keys), strict=True))


def parameter_symbols(model: ColouredGraph) -> list[sympy.Symbol]:
    """Return a symbol for each parameter, in the order of the model's parametrisation."""
    return [*in_order(colour_symbols(model)), *covariance_symbols(model).values()]


def prefixed_symbols(model: ColouredGraph, vertex_prefix: str, edge_prefix: str) -> ColourSymbols:
    """Return symbols for the colours under any two different prefixes."""
    edge_names = [_edge_name(model, colour) for colour in model.edge_colour_keys]
    return ColourSymbols(
        dict(zip(model.vertex_colour_keys, symbols_for(vertex_prefix, model.vertex_colour_keys), strict=True)),
        dict(zip(model.edge_colour_keys, symbols_for(edge_prefix, edge_names), strict=True)),
    )


def in_order(symbols: ColourSymbols) -> list[sympy.Symbol]:
    """Return the symbols as algorithms number them: the vertex colours, then the edge colours."""
    return [*symbols.vertices.values(), *symbols.edges.values()]


def symbols_for(prefix: str, keys: Iterable[Any]) -> list[sympy.Symbol]:
    """Return distinct symbols named after labels or colours."""
    return symbols_named(distinct_names(prefix, keys))


def symbols_named(names: list[str]) -> list[sympy.Symbol]:
    """Return symbols of which no two are typeset alike. sympy runs the parts of a subscript together."""
    looks = Counter(name.replace("_", "") for name in names)
    return [symbol(name, ambiguous=looks[name.replace("_", "")] > 1) for name in names]


def symbol_rows(stems: list[str], n: int) -> list[list[sympy.Symbol]]:
    """Return a row of symbols for each stem, numbered from 1 to n."""
    symbols = symbols_named([f"{stem}_{k}" for stem in stems for k in range(1, n + 1)])
    return [symbols[k * n : (k + 1) * n] for k in range(len(stems))]


def distinct_names(prefix: str, keys: Iterable[Any]) -> list[str]:
    """Return one name a key, of letters, digits and single underscores only, so that it is never markup."""
    keys = list(keys)
    stems = ["_".join([prefix, *_WORD.findall(_text(key))]) for key in keys]
    names, taken = stems.copy(), set(stems)
    if len(taken) == len(keys):
        return names
    # Equal models can list their keys in other orders, and must still have the same symbols.
    texts = [(not _text(key).isalnum(), _text(key), type(key).__name__) for key in keys]
    copies: Counter[str] = Counter()
    for k in sorted(range(len(keys)), key=texts.__getitem__):
        stem = stems[k]
        copies[stem] += 1
        if copies[stem] > 1:
            while (name := f"{stem}_{copies[stem]}") in taken:
                copies[stem] += 1
            names[k] = name
            taken.add(name)
    return names


def symbol(name: str, *, ambiguous: bool = False) -> sympy.Symbol:
    """Return the symbol of a name from `distinct_names`."""
    return _Subscripted(name) if ambiguous or any(map(_is_accent, name.split("_")[1:])) else sympy.Symbol(name)


def _text(key: Any) -> str:
    if not isinstance(key, int):
        return str(key)
    return brief(key) if key.bit_length() > 256 else str(key).replace("-", "m")


def _edge_name(model: ColouredGraph, colour: Colour) -> Any:
    edge: Any = colour.member if isinstance(colour, Own) else colour
    if model.kind != "RCON" and model.edge_classes[colour] == (edge,):
        return f"{_text(edge[0])}to{_text(edge[1])}"
    return colour
