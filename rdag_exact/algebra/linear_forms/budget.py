"""A count of work, so that a search for evidence ends at the same step on every machine."""


class OverBudget(Exception):
    """One way of finding evidence has been given up."""


class Budget:
    """The steps that one attempt may still take. A step is about one pass of a short Python loop."""

    def __init__(self, steps: int) -> None:
        self.steps = steps

    def spend(self, steps: int) -> None:
        """Pay for work before doing it."""
        self.steps -= steps
        if self.steps < 0:
            raise OverBudget

    def spend_on_matrix(self, height: int, width: int) -> None:
        """Pay for one elimination or product in FLINT."""
        self.spend(height * width * (200 + min(height, width)) // 2000 + 1)
