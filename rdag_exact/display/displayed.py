"""The base of every result: it describes itself once, and is shown from that description everywhere."""

from abc import ABC, abstractmethod

from .parts import Formula, Report, Table, WithDecimal


class Displayed(ABC):
    """A result that prints in a terminal and in Jupyter. A dataclass that derives from it needs ``repr=False``."""

    @abstractmethod
    def report(self) -> Report:
        """Describe the result as plain data."""

    def __repr__(self) -> str:
        report = self.report()
        lines = [f"{report.title} [{report.status}]"]
        for part in report.parts:
            if isinstance(part, str):
                lines.append(part)
            elif isinstance(part, Formula):
                lines.append(f"{part.name} = {part.value}")
            elif isinstance(part, Table):
                rows = [part.header, *part.rows]
                lines += ["  ".join(str(c.value if isinstance(c, WithDecimal) else c) for c in row) for row in rows]
        return "\n".join(lines)
