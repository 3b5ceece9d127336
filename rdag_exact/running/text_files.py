"""Open a file that a user names, whether it holds a model or data."""

import io
import json
import os
from pathlib import Path
from typing import Any

from rdag_exact.errors import ArgumentError, RdagError
from rdag_exact.errors.arguments import brief
from rdag_exact.errors.limits import Limit

ZIP = "an xlsx workbook or a zip archive"
_SIGNATURES: dict[bytes | tuple[bytes, ...], str] = {
    b"PK\x03\x04": ZIP,
    b"\xd0\xcf\x11\xe0": "an xls workbook, or an Office file with a password",
    b"\x1f\x8b": "a gzip archive, or a file saved by R's saveRDS or save",
    b"<stata_dta>": "a Stata data set",
    **{bytes([version, order, 1, 0]): "a Stata data set" for version in range(110, 116) for order in (1, 2)},
    (b"$FL2", b"$FL3"): "an SPSS data set",
    (b"\x80\x04\x95", b"\x80\x05\x95"): "a Python pickle",
    b"PAR1": "a Parquet file",
    b"ARROW1": "an Arrow file",
    b"MATLAB ": "a MATLAB file",
    b"%PDF": "a PDF file",
    b"\x89PNG": "a PNG picture",
    b"\x93NUMPY": "a numpy array",
}


def open_text(path: Any, limit: Limit, failure: type[RdagError], encoding: str | None = None) -> tuple[Any, str]:
    """Return a file as a text stream, and what it seems to be if it is binary, or else ``""``.

    By default the text is Unicode. A byte that is not becomes U+FFFD: digits are the same in every 8-bit encoding.
    """
    if not isinstance(path, str | os.PathLike):
        raise ArgumentError(f"path must be the name of a file, not {brief(path)}")
    try:
        limit.check((found := Path(os.fsdecode(path)).expanduser()).stat().st_size, str(path))
        file = found.open("rb")
    except (OSError, ValueError, RuntimeError) as error:
        raise failure(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None
    start = file.peek(16)[:16]
    try:
        text = io.TextIOWrapper(file, encoding or json.detect_encoding(start), errors="replace")
    except (LookupError, TypeError, ValueError):
        file.close()
        raise ArgumentError(f"{brief(encoding)} is not the name of a text encoding") from None
    return text, next((kind for signature, kind in _SIGNATURES.items() if start.startswith(signature)), "")
