"""`rdag verify`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

import rdag_exact as rd
from rdag_exact.errors.limits import DOCUMENT_BYTES

from .common import JsonOption, print_json


def command(
    certificate: Annotated[Path, typer.Argument(help="A certificate, as a JSON file.")], as_json: JsonOption = False
) -> None:
    """Check a certificate. The exit status is 1 if it is rejected."""
    DOCUMENT_BYTES.check(certificate.stat().st_size, str(certificate))
    try:
        record = json.loads(certificate.read_bytes(), object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise rd.DataError(f"{certificate} is not a certificate in JSON: {error}") from None
    verdict = rd.verify(record)
    if as_json:
        print_json({"valid": verdict.holds} | verdict.to_dict() | _claim(verdict, record))
    else:
        typer.echo(verdict)
    raise typer.Exit(0 if verdict else 1)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A reader would see the first of two claims, and the checker the second."""
    record = dict(pairs)
    if len(record) < len(pairs):
        raise ValueError("an object has the same key twice")
    return record


def _claim(verdict: rd.Verdict, record: Any) -> dict[str, Any]:
    """Return the numbers and truth values that a valid certificate claims."""
    claim = record["claim"] if verdict else {}
    return {key: value for key, value in claim.items() if not isinstance(value, dict | list)}
