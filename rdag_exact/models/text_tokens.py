"""The words of the text format, read and written."""

import json
import re
from collections.abc import Iterator
from numbers import Integral
from typing import NamedTuple

from rdag_exact.errors import ModelError
from rdag_exact.errors.arguments import brief
from rdag_exact.errors.limits import LABEL_DIGITS

# A hyphen belongs to a word, as in IL-6, unless it starts an arrow. A prime may end one, as in x'.
_PLAIN = r"""[^\s\x00-\x1f\x7f\ufeff\ufffd,;:#"“”'‘’()\[\]{}<>=→←–—\\-]"""
_WORD = rf"-?{_PLAIN}(?:{_PLAIN}|'|-(?={_PLAIN}))*+"
_INTEGER = re.compile(r"-?[0-9]+")
_BARE = re.compile(_WORD)
_TOKEN = re.compile(
    rf"""(?P<forward>--?>|→)|(?P<backward><--?(?![->])|←)|(?P<undirected>---?|[–—])|(?P<word>{_WORD})"""
    r"""|(?P<quoted>"(?:[^"\\]|\\.)*+")|(?P<curly>“[^”]*”|‘[^’]*’|'[^']*')|(?P<mark>[,;:()])|(?P<comment>\#.*)"""
    r"""|(?P<stray>[^\s\ufeff])"""
)
_LINE_END = re.compile(r"\r\n|[\r\n]")


class Token(NamedTuple):
    """``kind`` is "word", "quoted", "forward", "backward", "undirected" or the punctuation mark itself."""

    kind: str
    value: int | str


def statements(text: str) -> Iterator[tuple[int, list[Token]]]:
    """Yield the tokens of each statement that is not empty, with its line number."""
    for number, line in enumerate(_LINE_END.split(text), start=1):
        tokens: list[Token] = []
        for match in _TOKEN.finditer(line):
            if match.lastgroup != "comment" and match[0] != ";":
                tokens.append(_token(match.lastgroup or "stray", match[0], number))
            elif tokens:
                yield number, tokens
                tokens = []
        if tokens:
            yield number, tokens


def _token(kind: str, text: str, line: int) -> Token:
    if kind == "word" and _INTEGER.fullmatch(text):
        if len(text) > LABEL_DIGITS.most:
            LABEL_DIGITS.check(len(text), f"line {line}")
        return Token(kind, int(text))
    if kind == "quoted":
        try:
            return Token(kind, json.loads(text, strict=False))
        except ValueError:
            raise ModelError(rf"line {line}: {brief(text)} has an unknown escape; write a backslash as \\") from None
    if kind == "curly":
        return Token("quoted", text[1:-1])
    if kind == "stray":
        cause = "a quote is not closed" if text in "\"“'‘" else f"unexpected {text!r}; put such a label in quotes"
        raise ModelError(f"line {line}: {cause}")
    return Token(text if kind == "mark" else kind, text)


def word(label: object) -> str:
    """Return a label or a colour as the reader takes it, in quotes where it needs them."""
    if isinstance(label, Integral) and not isinstance(label, bool):
        return str(int(label))
    text = str(label)
    if not text.isprintable():
        return json.dumps(text)
    bare = _BARE.fullmatch(text) and not _INTEGER.fullmatch(text) and text.lower() not in ("block", "symmetry")
    return text if bare else json.dumps(text, ensure_ascii=False)
