"""How a model shows itself in Jupyter, and leaves for papers and other tools. The renderers load on first use."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from rdag_exact.errors import LimitError, MissingExtraError

if TYPE_CHECKING:
    from rdag_exact.display.parts import Drawing

    from .coloured_graph import ColouredGraph


class Exportable:
    """The pictures and exports of a `ColouredGraph`. Labels and colour names stay text in each of them."""

    def to_svg(self) -> str:
        """Return the picture of the model as an SVG document. Needs the ``notebook`` extra.

        Examples
        --------
        >>> import rdag_exact as rd
        >>> rd.example("5.2").to_svg()[:4]
        '<svg'
        """
        from rdag_exact.display.svg import drawing_svg

        return drawing_svg(self._drawing())

    def to_tikz(self) -> str:
        r"""Return the picture of the model for a LaTeX document that loads ``tikz``. Needs the ``notebook`` extra.

        Examples
        --------
        >>> import rdag_exact as rd
        >>> r"\draw[edge 1] (v1) -- (v0);" in rd.example("3.2").to_tikz()
        True
        """
        from rdag_exact.display.tikz import drawing_tikz

        return drawing_tikz(self._drawing())

    def to_dot(self) -> str:
        """Return the model in Graphviz's DOT language.

        Examples
        --------
        >>> import rdag_exact as rd
        >>> print(rd.example("3.2").to_dot())
        digraph {
        ...
          v1 -> v0 [color="#ff0000", style=solid, tooltip="red"];
        }
        """
        from rdag_exact.display.dot import drawing_dot

        return drawing_dot(self._drawing())

    def to_lavaan(self) -> str:
        """Return a directed model in the syntax of lavaan, with one label for each named colour.

        A name that R does not accept changes as it does in ``read.csv``, and a comment records the change.

        Examples
        --------
        >>> import rdag_exact as rd
        >>> print(rd.RDAG.parse("blue: a, b; red: c -> a, c -> b").to_lavaan())
        a ~ red*c
        b ~ red*c
        a ~~ blue*a
        b ~~ blue*b
        c ~~ c
        a ~~ 0*b
        """
        from .lavaan import lavaan_syntax

        return lavaan_syntax(cast("ColouredGraph", self))

    def _drawing(self) -> Drawing:
        from .pictures import whole_drawing

        return whole_drawing(cast("ColouredGraph", self))

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        from rdag_exact.display.svg import drawing_svg

        from .pictures import drawing

        text = repr(self)
        picture = drawing(cast("ColouredGraph", self))
        try:
            if picture is not None:
                return {"text/plain": text, "image/svg+xml": drawing_svg(picture)}
            note = "too large to draw here; see to_svg and to_dot"
        except (LimitError, MissingExtraError) as error:
            note = str(error)
        return {"text/plain": f"{text}\n({note})"}
