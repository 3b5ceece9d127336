"""Check a claim of `equivalent_models`: find every reversal that could keep the model, and check a proof on each.

`docs/mathematics/equivalence.md` shows that an equivalent DAG reverses whole edge colours, each of which covers two
vertex colours, and has the same curvature at a diagonal Ψ.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import product
from reprlib import repr as abbreviated
from typing import Any

from flint import fmpq

from . import submodel
from .reading import Allowance, Model, Rejected, fields, positions, read_model, require

_MOST_STEPS = 400_000_000
_STEPS_OF_A_PAIR = 80
_STEPS_OF_AN_ARROW = 100
_STEPS_OF_A_CONDITION = 10

# An edge colour, and whether it is reversed.
_Choice = tuple[int, bool]


def check(model: Model, claim: Any, evidence: Any) -> str:
    """Return what is proved, or raise `Rejected`."""
    (listed,) = fields(claim, "equivalent_models")
    require(isinstance(listed, list) and isinstance(evidence, list), "the members and the evidence must be lists")
    members = {frozenset(positions(own, len(model.edge_colour_names))) for own in listed}
    require(len(members) == len(listed), "a member is listed twice")
    records = [fields(own, "reversed", "proof") for own in evidence]
    proofs = {frozenset(positions(turned, len(model.edge_colour_names))): proof for turned, proof in records}
    allowance, found, free = Allowance(_MOST_STEPS), {frozenset[int]()}, _covering_colours(model)
    search = _Search(model, free, set(_forbidden(model, free, allowance)), allowance)
    for turned in filter(None, search.unrefuted()):
        allowance.spend(20 * (len(model.labels) + len(model.edges)))
        if record := _reversed_record(model, turned):
            require(turned in proofs, f"there is no proof on the reversal of the colours {abbreviated(sorted(turned))}")
            submodel.check(model, {"is_submodel": turned in members, "large": record}, proofs[turned])
            found |= {turned} if turned in members else set()
    require(found == members, "the list lacks the model itself, or has a graph that is not equivalent")
    return f"The claim lists exactly the coloured DAGs with the distributions of the model, {len(members):,} in all."


def _reversed_record(model: Model, turned: frozenset[int]) -> dict[str, Any] | None:
    """Return the model with some edge colours reversed, unless that has a cycle."""
    record = {
        "kind": "RDAG",
        "vertices": model.labels,
        "vertex_colours": model.vertex_colours,
        "tails": [head if colour in turned else tail for tail, head, colour in model.edges],
        "heads": [tail if colour in turned else head for tail, head, colour in model.edges],
        "edge_colours": [colour for _, _, colour in model.edges],
        "vertex_colour_names": model.vertex_colour_names,
        "edge_colour_names": model.edge_colour_names,
    }
    try:
        read_model(record)
    except Rejected:
        return None
    return record


def _covering_colours(model: Model) -> set[int]:
    """Return the edge colours whose tails are one whole vertex colour, and whose heads are another."""
    classes, tails, heads = defaultdict(set), defaultdict(set), defaultdict(set)
    for vertex, colour in enumerate(model.vertex_colours):
        classes[colour].add(vertex)
    for tail, head, colour in model.edges:
        tails[colour].add(tail)
        heads[colour].add(head)
    whole = set(map(frozenset, classes.values()))
    return {t for t in tails if tails[t] != heads[t] and {frozenset(tails[t]), frozenset(heads[t])} <= whole}


def _forbidden(model: Model, free: set[int], allowance: Allowance) -> Iterator[frozenset[_Choice]]:
    """Yield the directions of two colours that change the curvature."""
    kappa = [colour + 2 for colour in model.vertex_colours]
    # For each entry of Ψ on the graph: its parameter, and the factor of that parameter's derivative there.
    tangent: dict[frozenset[int], tuple[int, int]] = {
        frozenset([i]): (-1 - s, 1) for i, s in enumerate(model.vertex_colours)
    }
    ends: list[dict[int, tuple[int, int]]] = [{} for _ in kappa]
    for tail, head, colour in model.edges:
        tangent[frozenset([tail, head])] = colour, kappa[head]
        ends[tail][head] = ends[head][tail] = colour, head
    sizes = Counter(parameter for parameter, _ in tangent.values())
    # Any change is tangent at an entry that has a parameter to itself.
    untied = [{j for j in (i, *own) if sizes[tangent[frozenset([i, j])][0]] == 1} for i, own in enumerate(ends)]
    meetings = defaultdict(list)
    for k, around in enumerate(ends):
        movable = [i for i, (t, _) in around.items() if t in free]
        # An edge that must point away from k adds nothing at k.
        possible = {j for j, (u, child) in around.items() if u in free or child == k}
        allowance.spend(_STEPS_OF_A_PAIR * len(movable) * len(possible))
        for i in movable:
            for j in possible - untied[i]:
                (t, child), (u, other_child) = around[i], around[j]
                if u not in free or (t, i) <= (u, j):
                    meetings[t, u].append((k, frozenset([i, j]), child, other_child))
    for (t, u), places in meetings.items():
        for turn_t, turn_u in product([False, True], [False, True] if u in free else [False]):
            change: dict[frozenset[int], fmpq] = defaultdict(fmpq)
            for k, entry, child, other_child in places:
                before, after = child == other_child == k, (child == k) != turn_t and (other_child == k) != turn_u
                if before != after:
                    change[entry] += fmpq((before - after) * kappa[child] * kappa[other_child], kappa[k])
            if not change:
                continue
            ratios = Counter(
                (tangent[entry][0], value / tangent[entry][1]) if entry in tangent else None
                for entry, value in change.items()
                if value
            )
            if any(key is None or count < sizes[key[0]] for key, count in ratios.items()):
                yield frozenset([(t, turn_t), (u, turn_u)])


class _Search:
    """Backtracking over the directions of the free colours, with unit propagation. The other colours stay as they are.

    Triangles are too many to list as conditions, so they are found among the edges that are directed so far.
    """

    def __init__(self, model: Model, free: set[int], forbidden: set[frozenset[_Choice]], allowance: Allowance) -> None:
        self._free, self._allowance = sorted(free), allowance
        self._watching: dict[_Choice, list[frozenset[_Choice]]] = defaultdict(list)
        for condition in forbidden:
            for choice in condition:
                self._watching[choice].append(condition)
        # The arrows that a choice gives, and the choice that gives an arrow.
        self._arrows: dict[_Choice, list[tuple[int, int]]] = defaultdict(list)
        self._pointing: list[dict[int, _Choice]] = [{} for _ in model.labels]
        for tail, head, t in model.edges:
            for i, j, choice in (tail, head, (t, False)), (head, tail, (t, True)):
                self._arrows[choice].append((i, j))
                self._pointing[i][j] = choice
        self._parents, self._children = ([set[int]() for _ in model.labels] for _ in range(2))
        self._chosen: dict[int, bool] = {}
        for t in set(range(len(model.edge_colour_names))) - free:
            self._choose(t, False)
        self._forced = [choice for condition in forbidden for choice in self._forced_by(condition)]
        for choice in product(free, [False, True]):
            for i, j in self._arrows[choice]:
                allowance.spend(min(len(self._children[i]), len(self._parents[j])))
                self._forced += [choice] * (not self._children[i].isdisjoint(self._parents[j]))

    def unrefuted(self) -> Iterator[frozenset[int]]:
        """Yield every set of free colours whose reversal meets no forbidden condition and closes no triangle."""
        free, chosen = self._free, self._chosen
        # Each branch has the number of choices that it keeps, the free colours known to be among them, and new choices.
        stack = [(len(chosen), 0, self._forced)]
        while stack:
            kept, start, queue = stack.pop()
            while len(chosen) > kept:
                for i, j in self._arrows[chosen.popitem()]:
                    self._children[i].remove(j)
                    self._parents[j].remove(i)
            if self._propagates(queue):
                place = next((k for k in range(start, len(free)) if free[k] not in chosen), len(free))
                self._allowance.spend(place - start)
                if place < len(free):
                    stack += [(len(chosen), place, [(free[place], turned)]) for turned in (False, True)]
                else:
                    yield frozenset(t for t in free if chosen[t])

    def _choose(self, t: int, turned: bool) -> None:
        self._chosen[t] = turned
        for i, j in self._arrows[t, turned]:
            self._children[i].add(j)
            self._parents[j].add(i)

    def _forced_by(self, condition: frozenset[_Choice]) -> list[_Choice]:
        """Return the opposite of a choice of the condition, if all its others are made."""
        missing = [(t, turned) for t, turned in condition if self._chosen.get(t) != turned]
        return [(t, not turned) for t, turned in missing or condition] if len(missing) <= 1 else []

    def _propagates(self, queue: list[_Choice]) -> bool:
        """Make some choices and all that they force, unless two of those contradict each other."""
        pointing, parents, children = self._pointing, self._parents, self._children
        for t, turned in queue:
            if t in self._chosen:
                if self._chosen[t] != turned:
                    return False
                continue
            self._choose(t, turned)
            self._allowance.spend(_STEPS_OF_A_CONDITION * len(self._watching[t, turned]))
            queue += [choice for condition in self._watching[t, turned] for choice in self._forced_by(condition)]
            for i, j in self._arrows[t, turned]:
                self._allowance.spend(_STEPS_OF_AN_ARROW + 2 * min(len(pointing[i]), len(pointing[j])))
                # An edge between the ends of a path of two arrows must point along it.
                queue += [pointing[i][k] for k in (pointing[i].keys() & children[j]) - children[i]]
                queue += [pointing[k][j] for k in (pointing[j].keys() & parents[i]) - parents[j]]
        return True
