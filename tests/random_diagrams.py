"""Random path diagrams for tests."""

from itertools import combinations, permutations

import rdag_exact as rd


def random_diagram(rng, size=4, edges=0.3, covariances=0.25, colours=2):
    def coloured(members, prefix):
        return {x: rng.choice([None, *(f"{prefix}{k}" for k in range(colours))]) for x in members}

    labels = [f"x{k}" for k in range(size)]
    return rd.PathDiagram(
        coloured(labels, "s"),
        coloured([pair for pair in permutations(labels, 2) if rng.random() < edges], "t"),
        coloured([pair for pair in combinations(labels, 2) if rng.random() < covariances], "w"),
    )
