"""Write a file so that an interruption leaves the old one whole."""

import os
from pathlib import Path

from rdag_exact.errors import ArgumentError


def write_whole(path: str | os.PathLike[str], text: str) -> None:
    """Write UTF-8 text beside the target, then move it into place."""
    try:
        if Path(path).exists() and not Path(path).is_file():
            # A device or a pipe, such as /dev/stdout, must not be replaced.
            Path(path).write_bytes(text.encode())
        else:
            _replace(Path(path).resolve(), text.encode())
    except OSError as error:
        raise ArgumentError(f"cannot write {path}: {error.strerror}") from None


def _replace(target: Path, content: bytes) -> None:
    draft = target.with_name(f".{target.name}.{os.getpid()}.draft")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
