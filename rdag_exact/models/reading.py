"""Models from texts and files."""

import os

from rdag_exact.errors import LimitError, ModelError
from rdag_exact.errors.limits import DOCUMENT_BYTES
from rdag_exact.running.text_files import open_text

from .coloured_graph import parsed
from .directed import RDAG
from .path_diagram import PathDiagram
from .undirected import RCON


def read_model(path: str | os.PathLike[str]) -> RDAG | RCON | PathDiagram:
    """Read a model from a file, in any notation that `parse_model` takes.

    Parameters
    ----------
    path : str or path
    """
    stream, binary = open_text(path, DOCUMENT_BYTES, ModelError)
    try:
        with stream:
            text = "" if binary else stream.read()
        if binary or "\x00" in text:
            raise ModelError(f"this seems to be {binary or 'binary data'}, but a model is a text such as a -> b")
        if "\ufffd" in text:
            line = text.count("\n", 0, text.index("\ufffd")) + 1
            raise ModelError(f"line {line}: the file is not UTF-8 text; save it as UTF-8")
        return parse_model(text)
    except (ModelError, LimitError) as error:
        raise type(error)(f"{path}: {error}") from None


def parse_model(text: str, *, directed_if_no_edges: bool = True) -> RDAG | RCON | PathDiagram:
    """Build whichever kind of model a text describes.

    Parameters
    ----------
    text : str
        The text format, with one colour class to a line; or lavaan syntax, DOT, dagitty or a Tetrad graph.
    directed_if_no_edges : bool
        Whether a text without edges gives an `RDAG` or an `RCON`.

    Returns
    -------
    RDAG, RCON, InvariantModel or PathDiagram
        An `RCON` if edges are written ``--`` or a symmetry acts inside a block; otherwise an `InvariantModel` if there
        are ``block`` or ``symmetry`` lines; a `PathDiagram` if there is a ``<->`` or the line ``cycles allowed``.

    Examples
    --------
    >>> import rdag_exact as rd
    >>> rd.parse_model("red: a -- b -- c")
    RCON.parse('a, b, c; red: a -- b, b -- c')
    """
    model: RDAG | RCON | PathDiagram = parsed(text, "RDAG" if directed_if_no_edges else "RCON")
    return model
