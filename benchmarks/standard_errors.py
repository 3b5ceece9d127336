"""A fit with its standard errors, beside semopy."""

from importlib.util import find_spec

import numpy as np
import pandas as pd

import rdag_exact as rd

from .timing import comparison, median_time


def against_semopy(sizes=(5, 20, 50)):
    import semopy

    rng = np.random.default_rng(0)
    for size in sizes:
        names = [f"x{k}" for k in range(size)]
        edges = [(names[j], names[i]) for i in range(1, size) for j in rng.choice(i, min(i, 2), replace=False)]
        frame = pd.DataFrame(rng.standard_normal((500, size)).round(3), columns=names)
        text = "\n".join(f"{child} ~ {parent}" for parent, child in edges)

        def theirs(text=text, frame=frame):
            model = semopy.Model(text)
            model.fit(frame)
            return model.inspect()

        def ours(names=names, edges=edges, frame=frame):
            return rd.mle(rd.RDAG(names, edges), frame).table().to_pandas()

        expected = theirs().set_index(["rval", "lval"])["Std. Err"][edges[-1]]
        assert abs(ours().set_index("of")["error"][" -> ".join(edges[-1])] / expected - 1) < 0.01
        yield f"{size} variables, {len(edges)} edges", median_time(theirs, 3), median_time(ours, 3)


def tables():
    """Yield the section on results tables."""
    if find_spec("semopy"):
        method = (
            "Random DAGs with two parents to a vertex, from a data frame of 500 rows to a data frame of estimates and "
            "standard errors. Ours also has intercepts and exact intervals."
        )
        yield comparison("A results table", method, "semopy", against_semopy())
