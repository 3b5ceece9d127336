"""What the subcommands share: naming a model, and printing a result."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import rdag_exact as rd
from rdag_exact.running.files import write_whole

_EXAMPLE = "example:"

ModelArgument = Annotated[str, typer.Argument(help="A model file, or example:NAME, such as example:5.2.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON for scripts.")]
MeanOption = Annotated[Literal["zero", "estimate"], typer.Option(help="An estimated mean costs one sample.")]
CharacteristicOption = Annotated[int, typer.Option(help="0, or a prime.")]
CertificateOption = Annotated[Path | None, typer.Option(help="Write the certificate to this file.")]


def load_model(name: str) -> Any:
    """Return the model that an argument names."""
    return rd.example(name.removeprefix(_EXAMPLE)) if name.startswith(_EXAMPLE) else rd.read_model(name)


def print_json(record: Any) -> None:
    """Print a result for scripts."""
    typer.echo(json.dumps(record, indent=2))


def save_certificate(certificate: dict[str, Any] | None, path: Path, *inputs: str | Path) -> None:
    """Write a certificate, but never over one of the command's inputs."""
    if certificate is None:
        raise rd.NotApplicableError(f"this result has no certificate, so {path} is not written")
    if path.exists() and any(Path(name).exists() and path.samefile(name) for name in inputs):
        raise rd.ArgumentError(f"{path} is an input of this command; name another file for the certificate")
    write_whole(path, json.dumps(certificate) + "\n")
