"""Which notation a text is in, and what a file that holds no model seems to be."""

import re

from rdag_exact.errors import ModelError

from ..draft import Draft
from .causal_graphs import read_dagitty, read_tetrad
from .dot_graphs import read_dot
from .lavaan_reader import read_lavaan

_COMMENTS = r"(?:\s|(?://|#)[^\n]*|/\*(?s:.*?)\*/)*+"
_READERS = {
    r"\A\s*(?:dag|pdag|mag|pag)\s*\{": read_dagitty,
    rf'(?i)\A{_COMMENTS}(?:strict\s+)?(?:di)?graph\s*+(?:[\w.]++|"[^"]*")?\s*\{{': read_dot,
    r"(?m)^Graph Nodes:": read_tetrad,
    r"""(?m)^(?:[\w. \t]++(?:<-|=)[ \t]*["'])?[\w.+ \t]++[=<]?~""": read_lavaan,
}
_OTHER_FORMATS = {
    r"\A\s*(?:\[[^][]++\]\s*)++\Z": "a model string of bnlearn",
    r"\A\s*<(?:\?xml|graphml|gexf|stata_dta|!DOCTYPE|html)": "XML, such as GraphML or a file of Stata",
    r'\A\s*(?:\{\s*"|\[\s*[\[{"])': "JSON",
    r"(?m)^graph\s*\[": "GML",
    r"(?im)^\*vertices": "a network of Pajek",
    r"(?m)^(?:network|variable) [^\n{]*\{": "a Bayesian network in BIF",
    r"(?im)^model:\s*$": "input for Mplus",
    r"\A[^\n:>←→]*[,;\t ][^\n:>←→]*\n[^\n:>←→]*[,;\t ][^:>←→]*\Z": "a table, such as data or an adjacency matrix",
}
_SIGNATURES = {
    b"PK\x03\x04": "a workbook or a zip archive",
    b"\xd0\xcf\x11\xe0": "an old Excel or Word file",
    b"\x1f\x8b": "compressed, as R's .rds and .RData files are",
    b"<stata_dta>": "a data file of Stata",
    b"$FL": "a data file of SPSS",
}
_ADVICE = "a model is a text with edges such as a -> b, or lavaan syntax, or a graph in DOT, dagitty or Tetrad"


def read_foreign(text: str, failure: ModelError) -> Draft:
    """Collect a model from a text that is not valid in the text format. ``failure`` says why it is not."""
    for pattern, reader in _READERS.items():
        if re.search(pattern, text):
            return reader(text)
    for pattern, name in _OTHER_FORMATS.items():
        if not re.search("--|<-|a table", f"{text[:10_000]} {failure}") and re.search(pattern, text[:10_000]):
            raise ModelError(f"this seems to be {name}, a format that is not read ({failure}); {_ADVICE}") from None
    raise failure


def not_text(content: bytes) -> ModelError:
    """Say what a file that is not text seems to be."""
    kind = next((name for start, name in _SIGNATURES.items() if content.startswith(start)), "binary")
    return ModelError(f"this seems to be {kind}; {_ADVICE}")
