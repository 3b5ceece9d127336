"""Upper bounds on the uniqueness threshold of linked colours, proved in `docs/mathematics/linked-uniqueness.md`."""
