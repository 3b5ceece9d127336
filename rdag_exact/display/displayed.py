"""The base of every result: it describes itself once, and is shown from that description everywhere."""

from abc import ABC, abstractmethod

from rdag_exact.errors import NotApplicableError

from .parts import Figure, Report


class Displayed(ABC):
    """A result that prints in a terminal and in Jupyter. A dataclass that derives from it needs ``repr=False``."""

    @abstractmethod
    def report(self) -> Report:
        """Describe the result as plain data."""

    def to_latex(self) -> str:
        """Return the result, without its pictures, for a LaTeX document that loads ``amsmath``."""
        from .latex import report_latex

        return report_latex(self.report())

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
