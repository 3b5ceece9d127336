"""The generic rank of a matrix of linear forms, with evidence for both bounds.

`pattern` defines the matrices and `reduction` cuts one down to its cores. Each `core` takes its lower bound from
a point, and its upper bound from counting, a `subspace` or `polynomial_kernel` vectors.
`docs/mathematics/thresholds.md` has the proofs.
"""
