"""`rdag independent`: one independence, all of them, or faithfulness."""

from typing import Annotated, Any

import typer

import rdag_exact as rd

from .common import CertificateOption, JsonOption, ModelArgument, load_model, print_json, save_certificate


def command(
    model: ModelArgument,
    a: Annotated[str | None, typer.Argument(help="A vertex, or several between commas.")] = None,
    b: Annotated[str | None, typer.Argument(help="The same, for the other side.")] = None,
    given: Annotated[list[str] | None, typer.Option(help="The vertices to condition on, between commas.")] = None,
    every: Annotated[bool, typer.Option("--list", help="List the independences of all pairs.")] = False,
    certificate: CertificateOption = None,
    as_json: JsonOption = False,
) -> None:
    """Decide whether A and B are independent throughout a model. Without them, decide whether it is faithful."""
    graph = load_model(model)
    labels = {str(label): label for label in graph.vertices}

    def vertices(*texts: str) -> list[Any]:
        names = (name for text in texts for name in ([text] if text in labels else map(str.strip, text.split(","))))
        return [labels.get(name, name) for name in names if name]

    result: Any
    if a is not None and b is not None and not every:
        result = rd.is_independent(graph, vertices(a), vertices(b), vertices(*given or ()))
    elif a is None and not given:
        result = rd.independences(graph) if every else rd.is_faithful(graph)
    else:
        raise rd.ArgumentError("give A and B, with or without --given; or only the model, with or without --list")
    if certificate:
        save_certificate(None if every else result.certificate, certificate, model)
    if as_json:
        record = result.to_dict()
        if a is None and not every:
            record["independence"] = None if result else result.witness.to_dict()
        print_json(record)
    else:
        typer.echo(result)
