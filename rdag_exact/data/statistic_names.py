"""The labels that people and programs give to rows of summaries."""

import re

RUN = 24
"""The most rows of summaries at one end of a table."""

_NAMES = re.compile(
    r"(?P<count>n|count|valid n?|n valid|obs|observations|anzahl)"
    r"|(?P<sum>(grand |sub ?)?totals?\b.*|.* total|all|overall|sum|summe|gesamt|somme|suma|totale|totaal)"
    r"|(?P<mean>m|(grand |col ?)?(means?|averages?)|avg|mittelwert|moyenne|media|promedio)"
    r"|(?P<deviation>s ?d|std|(st|std|standard) ?dev.*)"
    r"|(?P<spread>s ?e ?m?|(st|std|standard) ?err.*|var|variance)|(?P<range>range|iqr)"
    r"|(?P<min>min(imum)?)|(?P<max>max(imum)?)|(?P<quartile>median[ae]?|mdn|\d+%|q[123]|(1st|3rd) qu\w*)"
    r"|(?P<other>mode|cv|mad|skew(ness)?|kurt(osis)?)"
)
_AMBIGUOUS = re.compile(r"\w\w?|min|max|media|average|var|range|mode|mad|sem|std|obs|\d+%|total \w+ .*", re.IGNORECASE)


def statistic_named(label: str) -> str:
    """Return the kind of statistic that a label names, or ``""``."""
    found = _NAMES.fullmatch(re.sub(r"(\(.*\)|[\s.:_-])+", " ", label[:80]).strip().lower())
    return (found and found.lastgroup) or ""


def only_names_statistic(label: str) -> bool:
    """Whether a label names a statistic, and could not as well be a name, an initial or a category."""
    return bool(statistic_named(label)) and not _AMBIGUOUS.fullmatch(label)
