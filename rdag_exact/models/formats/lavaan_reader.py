"""lavaan syntax, read as ``sem()`` reads it with its defaults. Labels are colours."""

import re
from collections.abc import Iterator
from itertools import combinations, product
from math import comb

from rdag_exact.errors.arguments import brief
from rdag_exact.errors.limits import EDGES

from ..colouring import Label
from ..draft import Draft
from ..text.tokens import lines_of, read_word

_NAME = r"(?:[^\W\d]|\.(?!\d))[\w.]*+"
_NUMBER = r"-?(?:\d++\.?\d*+|\.\d++)(?:[eE]-?\d++)?"
_OPERATOR = re.compile(r"=~|<~|~\*~|~~|~|==|:=|[<>|]")
_MODIFIER = re.compile(
    rf"""(?P<free>NA|start\({_NUMBER}\))|(?P<zero>-?0++\.?0*+)|(?P<label>{_NAME})"""
    r"""|(?:label\()?["'](?P<quoted>[^"']+)["']\)?"""
)
_ASSIGNMENT = re.compile(rf"""(\s*+(?:#.*+\s++)*+{_NAME}\s*(?:<-|=)\s*)(["'])((?s:.*))\2\s*""")
_RENAMING = re.compile(rf"^# ({_NAME}) is the (?:\w+ colour(?= )|vertex) (.+?)\r?$", re.MULTILINE)

# "->" or "<->" with its ends; a variance is a covariance of a variable with itself.
Parameter = tuple[str, str, str]


def read_lavaan(text: str) -> Draft:
    """Collect a model of regressions, variances and covariances among observed variables."""
    if assignment := _ASSIGNMENT.fullmatch(text):
        text = "\n" * assignment[1].count("\n") + assignment[3]
    syntax, draft = _Syntax(), Draft()
    for draft.line, statement in _statements(text):
        syntax.add(statement, draft)
    # The comments of `to_lavaan` give back the labels that R would not take.
    original = {name: read_word(label) for name, label in _RENAMING.findall(text)}
    variances = [one for arrow, one, other in syntax.lines if arrow == "<->" and one == other]
    order = variances if len(variances) == len(syntax.variables) else syntax.variables
    vertex: dict[str, Label] = {name: original.get(name, name) for name in order}
    draft.vertices.update(dict.fromkeys(vertex.values()))
    if len(draft.vertices) < len(vertex):
        raise draft.error("the comments give two variables the same label")
    roles: dict[str, str] = {}
    for parameter, draft.line in syntax.lines.items():
        arrow, one, other = parameter
        role = "coefficient" if arrow == "->" else "variance" if one == other else "covariance"
        label = syntax.label_of(parameter)
        if label and roles.setdefault(label, role) != role:
            raise draft.error(f"the label {label} makes a {role} equal to a {roles[label]}, which colours cannot")
        colour = original.get(label, label) if label else None
        if parameter in syntax.zeros and (label or role == "variance"):
            raise draft.error("a variance or a labelled parameter cannot be fixed at zero")
        if role == "variance":
            draft.add_vertex(vertex[one], colour)
        elif parameter not in syntax.zeros:
            draft.add_edge(vertex[one], arrow, vertex[other], colour)
    draft.line = 0
    for one, other in syntax.default_covariances():
        draft.add_edge(vertex[one], "<->", vertex[other])
    return draft


def _statements(text: str) -> list[tuple[int, str]]:
    """Drop comments and spaces. A line without an operator continues the one before."""
    found: list[tuple[int, list[str]]] = []
    for number, line in enumerate(lines_of(text), start=1):
        for part in filter(None, map(str.strip, re.split("[#!]", line)[0].split(";"))):
            if _OPERATOR.search(part) or not found:
                found.append((number, []))
            found[-1][1].append(part)
    return [(number, re.sub(r" ?([^\w. ]) ?", r"\1", " ".join(" ".join(parts).split()))) for number, parts in found]


class _Syntax:
    """The parameters that the formulas state."""

    def __init__(self) -> None:
        self.lines: dict[Parameter, int] = {}
        self.zeros: set[Parameter] = set()
        self.variables: dict[str, None] = {}
        self._labels: dict[Parameter, str] = {}
        self._equal: dict[str, str] = {}
        self._random: set[str] = set()

    def add(self, statement: str, draft: Draft) -> None:
        operator = "".join(_OPERATOR.findall(statement)[:1])
        left, _, right = statement.partition(operator or " ")
        if operator == "==" and {left, right} <= set(self._labels.values()):
            if (kept := self._root(left)) != self._root(right):
                self._equal[self._root(right)] = kept
        elif operator in ("~", "~~"):
            EDGES.check(len(self.lines) + (left.count("+") + 1) * (right.count("+") + 1), f"line {draft.line}")
            for name, term in product(left.split("+"), right.split("+")):
                self._add_term(name, operator, term, draft)
        elif operator != ":=":
            cause = "defines a latent variable" if operator in ("=~", "<~") else "is beyond this library"
            raise draft.error(f"{brief(statement)} {cause}; it reads ~, ~~, and == between labels used above it")

    def _add_term(self, left: str, operator: str, term: str, draft: Draft) -> None:
        *modifiers, right = re.sub(rf"^\(?{_NUMBER}\)?\?", "", term).split("*")
        is_mean = operator == "~" and right == "1" and set(modifiers) <= {"NA"}
        for name in [left] if is_mean else [right, left] if operator == "~" else [left, right]:
            if not re.fullmatch(_NAME, name):
                raise draft.error(f"expected the name of a variable, found {brief(name)}; a mean can only be free")
            self.variables[name] = None
        if operator == "~~" or is_mean:
            self._random |= {left, right}
        if is_mean:
            return
        parameter = ("->", right, left) if operator == "~" else ("<->", min(left, right), max(left, right))
        self.lines.setdefault(parameter, draft.line)
        for modifier in modifiers:
            if not (found := _MODIFIER.fullmatch(modifier)):
                raise draft.error(f"{brief(term)}: a parameter can be labelled or fixed at 0, and nothing else")
            if re.search(r"~|^\.p\d+\.$", found["label"] or found["quoted"] or ""):
                raise draft.error(f"{brief(term)} has lavaan's own name for another parameter; give both one label")
            if found["zero"]:
                self.zeros.add(parameter)
            elif (label := found["label"] or found["quoted"]) and self._labels.setdefault(parameter, label) != label:
                raise draft.error(f"{brief(term)} already has the label {self._labels[parameter]}")

    def _root(self, label: str) -> str:
        while label in self._equal:
            label = self._equal[label]
        return label

    def label_of(self, parameter: Parameter) -> str:
        return self._root(self._labels.get(parameter, ""))

    def default_covariances(self) -> Iterator[tuple[str, str]]:
        """``sem`` frees the covariances among pure outcomes, and among the predictors that only regressions name."""
        predictors, outcomes = ({p[end] for p in self.lines if p[0] == "->"} for end in (1, 2))
        for members in predictors - outcomes - self._random, outcomes - predictors:
            EDGES.check(comb(len(members), 2), "the covariances that sem() adds")
            for one, other in combinations([name for name in self.variables if name in members], 2):
                if ("<->", min(one, other), max(one, other)) not in self.lines:
                    yield one, other
