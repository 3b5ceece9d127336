"""The base of every result: it describes itself once, and is shown from that description everywhere."""

from abc import ABC, abstractmethod

from .parts import Report


class Displayed(ABC):
    """A result that prints in a terminal and in Jupyter. A dataclass that derives from it needs ``repr=False``."""

    @abstractmethod
    def report(self) -> Report:
        """Describe the result as plain data."""

    def __repr__(self) -> str:
        from .terminal import report_text

        return report_text(self.report())
