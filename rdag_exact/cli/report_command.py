"""`rdag report`: the main facts about one model."""

from dataclasses import replace
from typing import Annotated, Any, Literal

import typer

import rdag_exact as rd

from .common import CharacteristicOption, JsonOption, MeanOption, ModelArgument, load_model, print_json

_VERDICTS = ("is_compatible", "has_orientation", "equals_rcon", "is_group")


def command(
    model: ModelArgument,
    mean: MeanOption = "zero",
    characteristic: CharacteristicOption = 0,
    witnesses: Annotated[bool, typer.Option("--witnesses", help="Print identities and matrices too.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Print a model's compatibility, thresholds, RCON equality and group property, or its identifiability."""
    given = load_model(model)
    results = _results(given, mean, characteristic)
    if as_json:
        print_json(_record(given, results))
        return
    typer.echo(repr(given))
    for result in results.values():
        typer.echo(f"\n{replace(result, details=None) if isinstance(result, rd.Verdict) and not witnesses else result}")


def _results(model: Any, mean: Literal["zero", "estimate"], characteristic: int) -> dict[str, Any]:
    results = {"thresholds": rd.thresholds(model, mean, characteristic=characteristic)}
    if model.kind == "PathDiagram":
        return {"identifiability": rd.identifiability(model), **results}
    if model.kind == "RCON":
        results = {"has_orientation": rd.find_orientation(model), **results}
    if model.kind != "RDAG" and not results.get("has_orientation"):
        return results
    directed = model if isinstance(model, rd.RDAG) else results["has_orientation"].witness
    results = {
        "is_compatible": rd.is_compatible(directed),
        **results,
        "equals_rcon": rd.equals_rcon(directed, characteristic=characteristic),
        "is_group": (group := rd.is_group(directed, characteristic=characteristic)),
    }
    if directed is not model:
        results["is_group"] = replace(group, statement=f"With this orientation, {group.statement}")
    return results


def _record(model: Any, results: dict[str, Any]) -> dict[str, Any]:
    thresholds = results["thresholds"].to_dict()
    is_unoriented = model.kind == "RCON" and not results["has_orientation"]
    verdicts = {name: results[name] for name in _VERDICTS if name in results}
    return {
        "kind": model.kind,
        "vertices": len(model.vertices),
        "edges": len(model.edges),
        "dimension": model.dimension,
        **thresholds,
        **({"identifiability": results["identifiability"].to_dict()} if "identifiability" in results else {}),
        "upper_bound": thresholds["existence_upper_bound"] if is_unoriented else None,
        **{name: verdicts[name].holds if name in verdicts else None for name in _VERDICTS},
        "reasons": {name: verdict.reason for name, verdict in verdicts.items()},
    }
