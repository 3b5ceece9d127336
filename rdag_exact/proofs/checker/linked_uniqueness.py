"""Check an upper bound on the uniqueness threshold of linked colours.

`docs/mathematics/linked-uniqueness.md` proves each rule. The caller has shown that, from ``lower`` samples on, the MLE
exists and the stacked matrix has independent rows.
"""

from collections import defaultdict
from typing import Any

from rdag_exact.errors.limits import STEPS

from .critical_values import check_distinct_values
from .rank_bounds import Children, lower_bound, rows_of, upper_bound
from .reading import Allowance, Model, fields, integer, positions, require


def uniqueness_upper_bound(model: Model, colours: list[Children], lower: int, proofs: Any) -> int:
    """Return a number of samples from which on the evidence proves the MLE of every linked group unique."""
    groups, allowance, bound = _linked_groups(colours), Allowance(4 * STEPS.most), lower
    require(isinstance(proofs, list) and len(proofs) == len(groups), "each linked group needs its evidence")
    for group, proof in zip(groups, proofs, strict=True):
        start, steps, below = fields(proof, "from", "steps", "below")
        if steps is None:
            most_parents = max(len(edges) for children in group for edges in children.values())
            require(integer(start) > most_parents, "without steps, a group needs more samples than parents")
        else:
            _check_agreement(model, group, integer(start, 1), steps, allowance)
        require(isinstance(below, list) and (not below or start - len(below) >= lower), "too few samples for an MLE")
        for k, evidence in enumerate(below, 1):
            check_distinct_values(group, start - k, evidence, allowance)
        bound = max(bound, start - len(below))
    return bound


def _linked_groups(colours: list[Children]) -> list[list[Children]]:
    """Return the components, of two vertex colours or more, that shared edge colours make. All in increasing order."""
    users = defaultdict(list)
    for number, children in enumerate(colours):
        for row in rows_of(children):
            users[row].append(number)
    groups, seen = [], set[int]()
    for first in range(len(colours)):
        group = [] if first in seen else [first]
        seen.add(first)
        for number in group:
            others = {other for row in rows_of(colours[number]) for other in users.pop(row, ())} - seen
            seen |= others
            group += others
        if len(group) > 1:
            groups.append([colours[number] for number in sorted(group)])
    return groups


def _check_agreement(model: Model, group: list[Children], n: int, steps: Any, allowance: Allowance) -> None:
    """Reject unless the steps show that two MLEs with the same ΨY share all variances but one."""
    parents = {i: edges for children in group for i, edges in children.items()}
    colour_of = {i: number for number, children in enumerate(group) for i in children}
    children_of = defaultdict(list)
    for i, edges in parents.items():
        for j, t in edges.items():
            children_of[j].append((i, t))
    upwards, size = [i for i in reversed(model.order) if i in parents], len(parents) + sum(map(len, parents.values()))
    # What the two MLEs share. A scaled residual is a residual over its variance.
    variances, coefficients, residuals, scaled = set[int](), set[int](), set[int](), set[int]()

    def propagate() -> None:
        count = -1
        while count < (count := len(variances) + len(residuals) + len(scaled)):
            allowance.spend(2 * size)
            for j in upwards:
                if coefficients.issuperset(parents[j].values()):
                    residuals.add(j)
                if all(i in scaled and t in coefficients for i, t in children_of[j]):
                    scaled.add(j)
                if colour_of[j] in variances and (j in residuals or j in scaled):
                    residuals.add(j)
                    scaled.add(j)
            variances.update(number for number, children in enumerate(group) if residuals.issuperset(children))

    def design(vertices: set[int], without: set[int]) -> Children:
        allowance.spend(sum(1 + len(parents[i]) for i in vertices))
        return {i: {j: t for j, t in parents[i].items() if t not in without} for i in sorted(vertices)}

    propagate()
    require(isinstance(steps, list), "the steps must be a list")
    for step in steps:
        if "variances" in step:
            for record in fields(step, "variances")[0]:
                listed, upper = fields(record, "vertices", "upper")
                vertices = set(positions(listed, len(model.labels)))
                require(vertices <= scaled, "a scaled residual is not known to agree")
                require(len(owners := {colour_of[i] for i in vertices}) == 1, "the vertices are not of one colour")
                rank = upper_bound(design(vertices, set()), n, 0, upper)
                require(rank < n * len(vertices), "the parents may fit these vertices exactly")
                variances |= owners
        else:
            colours, listed, lower, upper = fields(step, "coefficients", "residuals", "lower", "upper")
            forced, vertices = (
                set(positions(colours, len(model.edge_colour_names))),
                set(positions(listed, len(model.labels))),
            )
            before = lower_bound(design(residuals, coefficients), n, 0, lower)
            after = len(forced) + upper_bound(design(residuals | vertices, coefficients | forced), n, 0, upper)
            require(before >= after, "the known equations are not shown to imply the new ones")
            coefficients |= forced
            residuals |= vertices
        propagate()
    require(len(variances) >= len(group) - 1, "the steps leave two variances open")
