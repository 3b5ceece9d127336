"""The RCON-equal and the group models by another route: add one source at a time, and multiply the matrices out.

Removing a source leaves every other entry of aᵀa and of gh as it was, so each such model grows from a smaller one.
A model is a triangular matrix as {(row, column): colour}. Vertex colours are negative, and 0 is no edge.
"""

from itertools import chain, groupby, permutations, product


def concentration_entry(a, i, j):
    return sorted(sorted((a[k, i], a[k, j])) for k in range(i + 1) if a[k, i] and a[k, j])


def product_entry(a, i, j):
    return sorted((a[i, k], a[k, j]) for k in range(i, j + 1) if a[i, k] and a[k, j])


def extensions(a, new, entry):
    """Yield each way to add a source so that entries of one colour are equal polynomials, and others are zero."""
    known = {0: []} | {colour: entry(a, *place) for place, colour in a.items() if colour}
    child_colour = {colour: a[i, i] for (i, _), colour in a.items() if colour > 0}
    rows = range(new + 1) if entry is concentration_entry else range(new - 1, -1, -1)

    def fill(a, rows, known, child_colour):
        if not rows:
            yield a
            return
        i = rows[0]
        fresh = len(child_colour) + 1
        options = [a[i, i]] if i == new else [0, fresh, *(t for t, s in child_colour.items() if s == a[i, i])]
        for colour in options:
            b = a | {(i, new): colour}
            found = entry(b, i, new)
            if known.get(colour, found) == found:
                more = {colour: a[i, i]} if colour == fresh else {}
                yield from fill(b, rows[1:], known | {colour: found}, child_colour | more)

    for colour in range(min(a.values(), default=0) - 1, 0):
        yield from fill(a | {(new, new): colour}, rows, known, child_colour)


def canonical(a, size):
    colours = list(a.values())
    times = {colour: colours.count(colour) if colour else 0 for colour in colours}

    def invariant(v):
        return [times[a[v, v]], *(sorted(n for p in places if (n := times[a[p]])) for places in around[v])]

    around = [([(k, v) for k in range(v)], [(v, k) for k in range(v + 1, size)]) for v in range(size)]
    ties = [permutations(same) for _, same in groupby(sorted(range(size), key=invariant), invariant)]
    forms = []
    for parts in product(*ties):
        order, names = list(chain(*parts)), {0: 0}
        forms.append(bytes([names.setdefault(a.get(place, 0), len(names)) for place in product(order, order)]))
    return min(forms)


def grown_counts(name, most):
    """Return the numbers of models with a property on 1 to `most` vertices."""
    entry = {"equals_rcon": concentration_entry, "is_group": product_entry}[name]
    level, counts = [{}], []
    for new in range(most):
        # The last level is large, and only counted.
        found = {canonical(b, new + 1): new + 1 < most and b for a in level for b in extensions(a, new, entry)}
        level = list(found.values())
        counts.append(len(level))
    return counts
