"""What every subcommand shares: `--more-work`, and errors that name its flags instead of Python's keywords."""

import re
from collections.abc import Callable
from functools import wraps
from inspect import Parameter, signature
from typing import Annotated, Any

import typer

from rdag_exact.errors import RdagError, more_work

_ADDED = [
    Parameter(
        "more_work",
        Parameter.KEYWORD_ONLY,
        default=1,
        annotation=Annotated[int, typer.Option(min=1, help="Multiply the limits on work by this factor.")],
    ),
    Parameter("context", Parameter.KEYWORD_ONLY, annotation=typer.Context),
]
# `keyword=`, with or without a value; or a keyword that opens a sentence about its value; or more_work.
_KEYWORD = re.compile(
    r"(?<![\w'\"=-])(?P<name>[a-z_]+)(?:=(?P<value>\[[^]]*\]|'[^']*'|\"[^\"]*\"|[\w-]+|\.\.\.)?|(?= must )|(?<=_work))"
)
# The shell of Windows would pass single quotes on, and no shell needs them around a word.
_QUOTED_WORD = re.compile(r"""^(['"])([\w-]+)\1$""")


def with_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Return the subcommand with what all of them share."""

    @wraps(command)
    def run(*, context: typer.Context, **arguments: Any) -> None:
        try:
            with more_work(arguments.pop("more_work")):
                command(**arguments)
        except RdagError as error:
            options = [option for option in context.command.params if option.opts[0].startswith("--")]
            flags = {option.name or "": [*option.opts, *option.secondary_opts] for option in options}
            raise type(error)(in_flags(str(error), flags)) from None

    own = signature(command, eval_str=True)
    whole = own.replace(parameters=[*own.parameters.values(), *_ADDED])
    vars(run)["__signature__"] = whole
    run.__annotations__ = {name: parameter.annotation for name, parameter in whole.parameters.items()}
    return run


def in_flags(message: str, flags: dict[str, list[str]]) -> str:
    """Rewrite the keywords in a message as flags. ``flags`` has each option's flag, and then its negation if any."""

    def replaced(found: re.Match[str]) -> str:
        name, value = found["name"], found["value"]
        # An option that takes one item and may be repeated stands for a keyword that takes a list.
        repeated = name not in flags
        if not (own := flags.get(name.removesuffix("s") if repeated else name)):
            return found[0]
        if value in (None, "...", "True", "False"):
            return own[-1] if value == "False" else own[0]
        items = re.split(r", *", value[1:-1]) if value.startswith("[") else [value]
        return " ".join(own[0] + " " + _QUOTED_WORD.sub(r"\2", item) for item in items)

    return _KEYWORD.sub(replaced, message)
