"""A folder with one file for each finished shard. docs/searches.md specifies the format."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

from rdag_exact.errors import ArgumentError
from rdag_exact.errors.arguments import brief

from .files import write_whole

FORMAT = "rdag-checkpoint/1"


class Checkpoint:
    """The stored results of one job. Results are nested tuples of ``None``, numbers and text."""

    def __init__(self, folder: str | os.PathLike[str], description: str, fingerprint: str) -> None:
        if not isinstance(folder, str | os.PathLike) or folder == "":
            raise ArgumentError(f"checkpoint must be the path of a folder, not {brief(folder)}")
        self._folder, self._fingerprint = Path(folder), fingerprint
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            names = {path.name for path in self._folder.iterdir() if not path.name.startswith(".")}
        except (OSError, ValueError) as error:
            raise ArgumentError(f"cannot use {folder} as a checkpoint folder: {error}") from None
        if not names:
            job = {"format": FORMAT, "job": description, "fingerprint": fingerprint}
            write_whole(self._folder / "job.json", json.dumps(job, indent=2) + "\n")
        elif "job.json" not in names:
            raise ArgumentError(f"{folder} holds other files and no checkpoint; name a new or empty folder")
        found = _read(self._folder / "job.json")
        if found.get("format") != FORMAT:
            raise ArgumentError(f"{folder} has the format {brief(found.get('format'))}; this release reads {FORMAT}")
        if found.get("fingerprint") != fingerprint:
            other = found.get("job")
            differs = "the same, but with other functions or values" if other == description else other
            raise ArgumentError(f"{folder} is the checkpoint of another job ({differs}), not of {description}")

    def holds(self, stage: str) -> bool:
        """Whether any shard of a stage has finished."""
        return any(self._folder.glob(f"{shard_name(stage, 0).rstrip('0')}*.json"))

    def load(self, name: str, shard: object) -> Any:
        """Return the result of a shard, or ``None`` if it has not finished."""
        path = self._folder / f"{name}.json"
        if not path.exists():
            return None
        stored = _read(path)
        if stored.get("check") != self._check(shard, stored.get("result")):
            raise ArgumentError(f"{path} is damaged or belongs to another job; delete it to compute its shard again")
        return _with_tuples(stored["result"])

    def save(self, name: str, shard: object, result: Any) -> None:
        """Store the result of a shard. The file appears whole or not at all."""
        stored = {"check": self._check(shard, result), "result": result}
        write_whole(self._folder / f"{name}.json", json.dumps(stored, separators=(",", ":")))

    def _check(self, shard: object, result: Any) -> str:
        return hashlib.sha256(json.dumps([self._fingerprint, repr(shard), result]).encode()).hexdigest()


def shard_name(stage: str, place: int) -> str:
    """Return the name of a shard's file, without its extension."""
    return f"{stage.replace(' ', '-')}-{place:06}"


def _read(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError, RecursionError) as error:
        advice = "" if path.name == "job.json" else "; delete it to compute its shard again"
        raise ArgumentError(f"{path} is damaged ({error}){advice}") from None


def _with_tuples(value: Any) -> Any:
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value
