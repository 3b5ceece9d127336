"""The certificate checker. It calls FLINT itself and imports no search, though some searches call it.

Start at the `check` of the claim's module, which `proofs/verification.py` names: it is a list of `require` calls, and
the claim holds if all pass. `reading` parses the JSON. An `Allowance` only ever rejects, so a reader who checks
soundness can skip every line that spends one. `docs/certificates/` specifies each claim and says why it follows.
"""
