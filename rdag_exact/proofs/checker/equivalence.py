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

# A condition that no equivalent DAG meets, as pairs of an edge colour and whether it is reversed.
_Forbidden = frozenset[tuple[int, bool]]


def check(model: Model, claim: Any, evidence: Any) -> str:
    """Return what is proved, or raise `Rejected`."""
    (listed,) = fields(claim, "equivalent_models")
    require(isinstance(listed, list) and isinstance(evidence, list), "the members and the evidence must be lists")
    members = {frozenset(positions(own, len(model.edge_colour_names))) for own in listed}
    require(len(members) == len(listed), "a member is listed twice")
    records = [fields(own, "reversed", "proof") for own in evidence]
    proofs = {frozenset(positions(turned, len(model.edge_colour_names))): proof for turned, proof in records}
    allowance, found, free = Allowance(_MOST_STEPS), {frozenset[int]()}, _covering_colours(model)
    for turned in filter(None, _unrefuted(free, set(_forbidden(model, free, allowance)), allowance)):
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


def _forbidden(model: Model, free: set[int], allowance: Allowance) -> Iterator[_Forbidden]:
    """Yield the directions of two colours that change the curvature, and of three that close a triangle."""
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
    meetings = defaultdict(list)
    for k, around in enumerate(ends):
        movable = [i for i, (t, _) in around.items() if t in free]
        # An edge that must point away from k adds nothing at k.
        possible = [j for j, (u, child) in around.items() if u in free or child == k]
        allowance.spend(_STEPS_OF_A_PAIR * len(movable) * len(possible))
        for i, j in product(movable, possible):
            (t, child), (u, other_child) = around[i], around[j]
            if u not in free or (t, i) <= (u, j):
                meetings[t, u].append((k, frozenset([i, j]), child, other_child))
        for i in movable:
            allowance.spend(min(len(around), len(ends[i])))
            for j in around.keys() & ends[i].keys():
                allowance.spend(_STEPS_OF_A_PAIR // 2)
                # The cycle k → i → j → k. The opposite one comes from the other end of the edge.
                yield frozenset((ends[a][b][0], ends[a][b][1] != b) for a, b in ((k, i), (i, j), (j, k)))
    for (t, u), places in meetings.items():
        for turn_t, turn_u in product([False, True], [False, True] if u in free else [False]):
            change: dict[frozenset[int], fmpq] = defaultdict(fmpq)
            for k, entry, child, other_child in places:
                before, after = child == other_child == k, (child == k) != turn_t and (other_child == k) != turn_u
                change[entry] += fmpq((before - after) * kappa[child] * kappa[other_child], kappa[k])
            ratios = Counter(
                (tangent[entry][0], value / tangent[entry][1]) if entry in tangent else None
                for entry, value in change.items()
                if value
            )
            if any(key is None or count < sizes[key[0]] for key, count in ratios.items()):
                yield frozenset([(t, turn_t), (u, turn_u)])


def _unrefuted(free: set[int], conditions: set[_Forbidden], allowance: Allowance) -> Iterator[frozenset[int]]:
    """Yield every set of free colours whose reversal meets none of the conditions, by unit propagation."""
    watching = defaultdict(list)
    for condition in conditions:
        if not any(turned and t not in free for t, turned in condition):
            for choice in (own := {choice for choice in condition if choice[0] in free}):
                watching[choice].append(own)
    forced = [(t, not turned) for (t, turned), own in watching.items() if {(t, turned)} in own]
    stack: list[tuple[set[tuple[int, bool]], list[tuple[int, bool]]]] = [(set(), forced)]
    while stack:
        chosen, queue = stack.pop()
        allowance.spend(len(free))
        for t, turned in queue:
            if (t, not turned) in chosen:
                break
            if (t, turned) not in chosen:
                chosen.add((t, turned))
                allowance.spend(1 + len(watching[t, turned]))
                missing = [condition - chosen for condition in watching[t, turned]]
                if not all(missing):
                    break
                queue += [(u, not way) for own in missing if len(own) == 1 for u, way in own]
        else:
            if undecided := free.difference(t for t, _ in chosen):
                stack += [(set(chosen), [(min(undecided), turned)]) for turned in (False, True)]
            else:
                yield frozenset(t for t, turned in chosen if turned)
