"""The base of every result: it describes itself once, and is shown from that description everywhere."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence, Sized
from typing import Any

from rdag_exact.errors import NotApplicableError

from .parts import Figure, Report


class Displayed(ABC):
    """A result that prints in a terminal and in Jupyter. A dataclass that derives from it needs ``repr=False``."""

    @abstractmethod
    def report(self) -> Report:
        """Describe the result as plain data."""

    def to_dict(self) -> dict[str, Any]:
        """Return the result for ``json.dumps``, with no number shortened."""
        from .records import report_record

        return report_record(self.report())

    def _identity(self) -> tuple[Any, ...]:
        """The question and its answer, which ``==`` compares. The first item is hashed."""
        return (id(self),)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Displayed) and type(other) is type(self):
            return self is other or self._identity() == other._identity()
        return NotImplemented

    def __hash__(self) -> int:
        return hash(self._identity()[0])

    def __bool__(self) -> bool:
        # An object is true by default, so a claim that returned a whole result would never fail.
        if isinstance(self, Sized):
            return len(self) > 0
        raise NotApplicableError(f"this {type(self).__name__} is neither true nor false: test one of its attributes")

    def to_latex(
        self,
        *,
        caption: str | None = None,
        label: str | None = None,
        columns: Sequence[str] | Mapping[str, str] | None = None,
    ) -> str:
        """Return the result, without its pictures, for a LaTeX document that loads ``amsmath``.

        With any of the options, return only its tables, in a ``table`` environment.

        Parameters
        ----------
        caption, label : str, optional
            The caption is plain text, and by default the result's title.
        columns : list or mapping, optional
            The columns to keep, in this order, or ``{column: its heading}``.
        """
        from .latex import report_latex, tables_latex

        if caption is None and label is None and columns is None:
            return report_latex(self.report())
        return tables_latex(self.report(), caption, label, columns)

    def to_svg(self) -> str:
        """Return the first picture of the result as an SVG document. Needs the ``notebook`` extra."""
        from .figures import picture_svg

        for part in self.report().parts:
            if isinstance(part, Figure) and (picture := part.build()) is not None:
                return picture_svg(picture)
        raise NotApplicableError(f"this {type(self).__name__} has no picture, or one too large to draw")

    def __repr__(self) -> str:
        from .terminal import report_text

        return report_text(self.report())

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        from .jupyter import report_html
        from .terminal import report_text

        report = self.report()
        return {"text/plain": report_text(report), "text/html": report_html(report)}
