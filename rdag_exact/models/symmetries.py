"""Symmetries as users give them: mappings, cycle notation and sympy's permutations."""

import sys
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any, TypeAlias

from rdag_exact.errors import ArgumentError, ModelError
from rdag_exact.errors.arguments import brief
from rdag_exact.errors.limits import VERTICES

from .colouring import Label
from .graph_value import GraphValue
from .text.tokens import cycle_text, permutation, statements

Symmetry: TypeAlias = Mapping[Label, Label]


def listed(name: str, labels: Any) -> tuple[Any, ...]:
    """Return the members of an argument whose order matters."""
    unordered = isinstance(labels, set | frozenset) and len(labels) > 1
    if isinstance(labels, str | bytes) or not isinstance(labels, Iterable) or unordered:
        raise ArgumentError(f"{name} must be a list, not {brief(labels)}")
    if isinstance(labels, range):
        VERTICES.check((labels.stop - labels.start) // labels.step)
    members = tuple(islice(labels, VERTICES.most + 1))
    VERTICES.check(len(members))
    return members


def read_generators(graph: GraphValue, generators: Any) -> list[dict[Label, Label]]:
    """Return the distinct generators other than the identity, each on the vertices that it moves."""
    if isinstance(generators, set | frozenset):
        generators = sorted(generators, key=repr)
    elif isinstance(generators, str | Mapping) or _sympy_permutations(generators) is not None:
        generators = [generators]
    found = [images for given in listed("generators", generators) for images in _read(graph, given)]
    return list({frozenset(images.items()): images for images in found if images}.values())


def read_symmetry(graph: GraphValue, symmetry: Any) -> dict[Label, Label]:
    """Return one permutation of the vertices."""
    found = _read(graph, symmetry)
    if len(found) != 1:
        raise ArgumentError(f"one permutation is needed, not {brief(symmetry)}")
    return found[0]


def _read(graph: GraphValue, given: Any) -> list[dict[Label, Label]]:
    found: Iterable[Symmetry]
    if isinstance(given, Mapping):
        found = [given]
    elif isinstance(given, str):
        found = _from_text(graph, given)
    elif (permutations := _sympy_permutations(given)) is not None:
        found = _from_sympy(graph, permutations)
    else:
        kinds = 'a mapping {block: image}, a text such as "(a b)(c d)" or a sympy permutation'
        raise ArgumentError(f"a generator must be {kinds}, not {brief(given)}")
    return [_checked(graph, images) for images in found]


def _from_text(graph: GraphValue, text: str) -> list[dict[Label, Label]]:
    try:
        generators = [permutation(tokens, line) for line, tokens in statements(text)]
    except ModelError as error:
        raise ModelError(f"the generator {brief(text)}: {error}") from None
    if all(graph.has(label) for images in generators for label in images):
        return generators

    # The text 1 also names the block "1".
    by_text = {str(block): block for block in graph.vertices}

    def block(label: Label) -> Label:
        return label if graph.has(label) else by_text.get(str(label), label)

    return [{block(v): block(w) for v, w in images.items()} for images in generators]


def _sympy_permutations(given: Any) -> list[Any] | None:
    # Whoever holds one of sympy's permutations has loaded the module.
    if (module := sys.modules.get("sympy.combinatorics")) is None:
        return None
    if isinstance(given, module.PermutationGroup):
        return list(given.generators)
    return [given] if isinstance(given, module.Permutation) else None


def _from_sympy(graph: GraphValue, permutations: list[Any]) -> list[dict[Label, Label]]:
    names = graph.vertices
    moves = [{v: w for v, w in enumerate(permutation.array_form) if v != w} for permutation in permutations]
    points = set().union(*moves)
    if max(points, default=0) >= len(names):
        numbering = f"its points are the blocks in the order listed, from 0 to {len(names) - 1}"
        raise ModelError(f"a sympy permutation moves the point {max(points)}, but {numbering}")
    if all(map(graph.has, points)) and any(names[point] != point for point in points):
        raise ModelError(
            f"the points {brief(sorted(points))} of a sympy permutation could be labels of blocks or their positions; "
            "give a mapping or cycle notation, which use labels"
        )
    return [{names[v]: names[w] for v, w in images.items()} for images in moves]


def _checked(graph: GraphValue, given: Symmetry) -> dict[Label, Label]:
    for label in (*given, *given.values()):
        if not graph.has(label):
            blocks = brief(list(graph.vertices))
            raise ModelError(f"the generator {brief(dict(given))} names {brief(label)}, which is not among {blocks}")
    # Stored under the blocks' own labels, since 1.0 and numpy's 1 also find the block 1.
    names, position = graph.vertices, graph.position
    images = {names[position[v]]: names[position[w]] for v, w in given.items() if v != w}
    hit = set(images.values())
    if hit != images.keys():
        missed = next(block for block in images if block not in hit)
        raise ModelError(f"the generator {brief(dict(given))} is no permutation: nothing is sent to {brief(missed)}")
    return images


def generator_error(images: Symmetry, cause: str) -> ModelError:
    """Return an error about one generator."""
    text = cycle_text(images)
    return ModelError(f"the generator {text if len(text) <= 200 else text[:200] + '...'} {cause}")


def not_an_automorphism(images: Symmetry, edge: str, image: str) -> ModelError:
    """Return the error for a generator that loses an edge."""
    return generator_error(images, f"is no automorphism: it sends {edge} to {image}, which is not an edge")
