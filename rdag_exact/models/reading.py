"""Models from texts and files."""

import os
from pathlib import Path

from rdag_exact.errors import ArgumentError, LimitError, ModelError
from rdag_exact.errors.arguments import brief, instance
from rdag_exact.errors.limits import DOCUMENT_BYTES

from .coloured_graph import built
from .directed import RDAG
from .text.reader import read_text
from .undirected import RCON


def read_model(path: str | os.PathLike[str]) -> RDAG | RCON:
    """Read a model from a UTF-8 file in the text format.

    Parameters
    ----------
    path : str or path

    Returns
    -------
    RDAG, RCON or InvariantModel
        As for `parse_model`.

    Raises
    ------
    ModelError
        With the file and the line at fault.
    """
    if not isinstance(path, str | os.PathLike):
        raise ArgumentError(f"path must be the name of a file, not {brief(path)}")
    try:
        DOCUMENT_BYTES.check(Path(path).stat().st_size)
        return parse_model(Path(path).read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise ModelError(f"{path}: line {line}: the file is not UTF-8 text; save it as UTF-8") from None
    except (ModelError, LimitError) as error:
        raise type(error)(f"{path}: {error}") from None
    except (OSError, ValueError) as error:
        raise ModelError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None


def parse_model(text: str, *, directed_if_no_edges: bool = True) -> RDAG | RCON:
    """Build whichever kind of model a text describes.

    Parameters
    ----------
    text : str
        One colour class to a line, or between semicolons.
    directed_if_no_edges : bool
        Whether a text without edges gives an `RDAG` or an `RCON`.

    Returns
    -------
    RDAG, RCON or InvariantModel
        An `RCON` if edges are written ``--``, an `InvariantModel` if there are ``block`` or ``symmetry`` lines.

    Examples
    --------
    >>> import rdag_exact as rd
    >>> rd.parse_model("red: a -- b -- c")
    RCON.parse('a, b, c; red: a -- b, b -- c')
    """
    model: RDAG | RCON = built(read_text(instance("text", text, str)), "RDAG" if directed_if_no_edges else "RCON")
    return model
