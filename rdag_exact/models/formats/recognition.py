"""Which notation a text is in, and what a file that holds no model seems to be."""

import re

from rdag_exact.errors import ModelError

from ..draft import Draft
from ..text.tokens import CYCLES_ALLOWED
from .causal_graphs import read_dagitty, read_tetrad
from .dot_graphs import read_dot
from .lavaan_reader import read_lavaan

_COMMENTS = r"(?:\s|(?://|#)[^\n]*|/\*(?s:.*?)\*/)*+"
_READERS = {
    r"\A\s*(?:dag|pdag|mag|pag)\s*\{": read_dagitty,
    rf'(?i)\A{_COMMENTS}(?:strict\s+)?(?:di)?graph\s*+(?:[\w.]++|"[^"]*")?\s*\{{': read_dot,
    r"(?im)^Graph Nodes:": read_tetrad,
    r"""(?m)^(?:[\w. \t]++(?:<-|=)[ \t]*["'])?[\w.+ \t]++[=<]?~""": read_lavaan,
}
_OTHER_FORMATS = {
    r"\A\s*(?:\[[^][]++\]\s*)++\Z": "a model string of bnlearn",
    r"\A\s*<(?:\?xml|graphml|gexf|!DOCTYPE|html)": "XML, such as GraphML",
    r'\A\s*(?:\{\s*"|\[\s*[\[{"])': "JSON",
    r"(?m)^graph\s*\[": "GML",
    r"(?im)^\*vertices": "a network of Pajek",
    r"(?m)^(?:network|variable) [^\n{]*\{": "a Bayesian network in BIF",
    r"(?im)^model:\s*$": "input for Mplus",
    r"\A[^\n:>←→]*[,;\t ][^\n:>←→]*\n[^\n:>←→]*[,;\t ][^:>←→]*\Z": "a table, such as data or an adjacency matrix",
}
_ADVICE = "a model is a text with edges such as a -> b, or lavaan syntax, or a graph in DOT, dagitty or Tetrad"


def read_foreign(text: str, failure: ModelError) -> Draft:
    """Collect a model from a text that is not valid in the text format. ``failure`` says why it is not."""
    text, leave = re.subn(rf"(?im)^[ \t#/]*{CYCLES_ALLOWED}[ \t]*(?=\r?$)", "", text.lstrip("\ufeff"))
    for pattern, reader in _READERS.items():
        if re.search(pattern, text):
            draft = reader(text)
            draft.first_line |= {"cycles": 0} if leave else {}
            return draft
    for pattern, name in _OTHER_FORMATS.items():
        if not re.search("--|<-|a table", f"{text[:10_000]} {failure}") and re.search(pattern, text[:10_000]):
            raise ModelError(f"this seems to be {name}, a format that is not read ({failure}); {_ADVICE}") from None
    raise failure
