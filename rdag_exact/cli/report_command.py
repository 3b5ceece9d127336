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
    """Print a model's compatibility, thresholds, RCON equality and group property, with reasons."""
    given = load_model(model)
    results = _results(given, mean, characteristic)
    if as_json:
        print_json(_record(given, results) | {"mean": mean, "characteristic": characteristic})
        return
    typer.echo(repr(given))
    for result in results.values():
        typer.echo(f"\n{replace(result, details=None) if isinstance(result, rd.Verdict) and not witnesses else result}")


def _results(model: rd.RDAG | rd.RCON, mean: Literal["zero", "estimate"], characteristic: int) -> dict[str, Any]:
    results: dict[str, Any] = {}
    if not isinstance(model, rd.RDAG):
        results["has_orientation"] = orientation = rd.find_orientation(model)
        if not orientation and characteristic:
            raise rd.NotApplicableError(f"a characteristic needs an RDAG model. {orientation.reason}")
        if not orientation:
            return results | {"completion": rd.generic_completion_rank(model, mean)}
    directed = model if isinstance(model, rd.RDAG) else orientation.witness
    results |= {
        "is_compatible": rd.is_compatible(directed),
        "thresholds": rd.thresholds(directed, mean, characteristic=characteristic),
        "equals_rcon": rd.equals_rcon(directed, characteristic=characteristic),
        "is_group": (group := rd.is_group(directed, characteristic=characteristic)),
    }
    if directed is not model:
        results["is_group"] = replace(group, statement=f"With this orientation, {group.statement}")
    return results


def _record(model: rd.RDAG | rd.RCON, results: dict[str, Any]) -> dict[str, Any]:
    thresholds: Any = results.get("thresholds")
    completion = results.get("completion")
    verdicts = {name: results[name] for name in _VERDICTS if name in results}
    return {
        "kind": "RDAG" if model.directed else "RCON",
        "vertices": len(model.vertices),
        "edges": len(model.edges),
        "dimension": model.dimension,
        **(
            thresholds.to_dict()
            if "thresholds" in results
            else {"existence": None, "uniqueness": None, "proved": False}
        ),
        "upper_bound": getattr(completion, "upper_bound", None),
        **{name: verdicts[name].holds if name in verdicts else None for name in _VERDICTS},
        "reasons": {name: verdict.reason for name, verdict in verdicts.items()},
    }
