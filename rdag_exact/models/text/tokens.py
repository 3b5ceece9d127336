"""The words of the text format, read and written."""

import json
import re
from collections.abc import Iterator, Mapping
from numbers import Integral
from typing import Any, NamedTuple

from rdag_exact.errors import ModelError
from rdag_exact.errors.arguments import brief
from rdag_exact.errors.limits import LABEL_DIGITS

# A hyphen belongs to a word, as in IL-6, unless it starts an arrow. A prime may end one, as in x'.
_PLAIN = r"""[^\s\x00-\x1f\x7f\ufeff\ufffd,;:#"“”'‘’()\[\]{}<>=~→←–—\\-]"""
_WORD = rf"-?{_PLAIN}(?:{_PLAIN}|'|-(?={_PLAIN}))*+"
_INTEGER = re.compile(r"-?[0-9]+")
_BARE = re.compile(_WORD)
_TOKEN = re.compile(
    rf"""(?P<both><--?>)|(?P<forward>--?>|→)|(?P<backward><--?(?![->])|←)|"""
    rf"""(?P<undirected>---?|[–—])|(?P<word>{_WORD})"""
    r"""|(?P<quoted>"(?:[^"\\]|\\.)*+")|(?P<curly>“[^”]*”|‘[^’]*’|'[^']*')|(?P<mark>[,;:()])|(?P<comment>\#.*)"""
    r"""|(?P<stray>[^\s\ufeff])"""
)
_CHUNK_END = re.compile(r"[\s,;:#]|<-|--|->")
LABELS = ("word", "quoted")
ARROWS = {"forward": "->", "backward": "<-", "undirected": "--", "both": "<->"}
CYCLES_ALLOWED = "cycles allowed"
lines_of = re.compile(r"\r\n|[\r\n]").split


class Token(NamedTuple):
    """``kind`` is "word", "quoted", a key of `ARROWS`, or the punctuation mark itself."""

    kind: str
    value: int | str


def statements(text: str) -> Iterator[tuple[int, list[Token]]]:
    """Yield the tokens of each statement that is not empty, with its line number."""
    # A large file repeats a few words, so each is read once.
    known: dict[str, Token] = {}
    for number, line in enumerate(lines_of(text), start=1):
        tokens: list[Token] = []
        for match in _TOKEN.finditer(line):
            if token := known.get(match[0]):
                tokens.append(token)
            elif match.lastgroup != "comment" and match[0] != ";":
                tokens.append(known.setdefault(match[0], _token(match, number)))
            elif tokens:
                yield number, tokens
                tokens = []
        if tokens:
            yield number, tokens


def _token(match: re.Match[str], line: int) -> Token:
    kind, text = match.lastgroup or "stray", match[0]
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
        raise ModelError(f"line {line}: {_stray_cause(match)}")
    return Token(text if kind == "mark" else kind, text)


def _stray_cause(match: re.Match[str]) -> str:
    mark, line = match[0], match.string
    if mark in "\"“'‘":
        return "a quote is not closed"
    label = _CHUNK_END.split(line[: match.start()])[-1] + mark + _CHUNK_END.split(line[match.end() :])[0]
    place = "" if label == mark else f" in {brief(label)}"
    return f"unexpected {mark!r}{place}; write an edge as a -> b, and put a label with such a character in quotes"


def permutation(tokens: list[Token], line: int) -> dict[int | str, int | str]:
    """Return the image of each label in a product of disjoint cycles."""
    images: dict[int | str, int | str] = {}
    cycle: list[int | str] | None = None
    for kind, value in tokens:
        if kind == "(" and cycle is None:
            cycle = []
        elif kind == ")" and cycle is not None:
            images.update(zip(cycle, cycle[1:] + cycle[:1], strict=True))
            cycle = None
        elif kind in LABELS and cycle is not None:
            if value in images:
                cause = f"{word(value)} occurs twice in this symmetry; give each generator its own line"
                raise ModelError(f"line {line}: {cause}")
            images[value] = value
            cycle.append(value)
        elif kind != "," or cycle is None:
            cause = f"expected cycles such as (a b)(c d), one generator to a line, found {brief(value)}"
            raise ModelError(f"line {line}: {cause}")
    if cycle is not None:
        raise ModelError(f"line {line}: a cycle is not closed")
    return images


def cycle_text(images: Mapping[Any, Any]) -> str:
    """Return a permutation in cycle notation."""
    return "".join(f"({' '.join(map(word, cycle))})" for cycle in cycles(images))


def cycles(images: Mapping[Any, Any]) -> Iterator[list[Any]]:
    """Yield the cycles of a permutation."""
    left = dict(images)
    for point in images:
        cycle = []
        while point in left:
            cycle.append(point)
            point = left.pop(point)
        if cycle:
            yield cycle


def read_word(text: str) -> int | str:
    """Return the label that `word` writes as this text. Any other text stands for itself."""
    found = _TOKEN.fullmatch(text)
    return _token(found, 1).value if found and found.lastgroup in LABELS else text


def word(label: object) -> str:
    """Return a label or a colour as the reader takes it, in quotes where it needs them."""
    if isinstance(label, Integral) and not isinstance(label, bool):
        return str(int(label))
    text = str(label)
    if not text.isprintable():
        return json.dumps(text)
    bare = _BARE.fullmatch(text) and not _INTEGER.fullmatch(text) and text.lower() not in ("block", "symmetry")
    return text if bare else json.dumps(text, ensure_ascii=False)
