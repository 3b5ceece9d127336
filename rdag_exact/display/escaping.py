"""Users' text, made safe for each format so that it stays text."""

import html
import re
import unicodedata

# Controls, line breaks, changes of writing direction, and code points that UTF-8 or XML cannot hold.
_INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_LATEX_TEXT = {character: "\\" + character for character in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
    # After the end of a table's row, a bare bracket or star would be read as an argument of the line break.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "…": r"\dots{}",
    "–": r"\textendash{}",
    "—": r"\textemdash{}",
    "‘": "`",
    "’": "'",
    "“": "``",
    "”": "''",
}
_MATHS = {
    "≈": r"\approx", "≤": r"\le", "≥": r"\ge", "≠": r"\ne", "∼": r"\sim", "≅": r"\cong", "≃": r"\simeq", "⊥": r"\perp",
    "±": r"\pm", "×": r"\times", "·": r"\cdot", "−": "-", "⊗": r"\otimes", "⊕": r"\oplus", "∘": r"\circ",
    "→": r"\to", "←": r"\leftarrow", "↔": r"\leftrightarrow", "∈": r"\in", "∉": r"\notin", "⊂": r"\subset",
    "⊆": r"\subseteq", "∩": r"\cap", "∪": r"\cup", "∑": r"\sum", "∏": r"\prod", "∫": r"\int", "√": r"\surd",
    "∞": r"\infty", "∂": r"\partial", "ℓ": r"\ell", "′": "'", "″": "''", "ᵀ": r"{}^\top", "‖": r"\|",
    "⟨": r"\langle", "⟩": r"\rangle", "⌊": r"\lfloor", "⌋": r"\rfloor", "⋮": r"\vdots", "⋯": r"\cdots", "⋱": r"\ddots",
    "ℚ": r"\mathbf{Q}", "ℝ": r"\mathbf{R}", "ℂ": r"\mathbf{C}", "ℤ": r"\mathbf{Z}", "𝔽": r"\mathbf{F}",
    "ς": r"\varsigma", "ϵ": r"\epsilon", "ϕ": r"\phi", "ϱ": r"\varrho", "ο": "o", "ϑ": r"\vartheta",
    "ϖ": r"\varpi", "«": r"\scriptstyle\ll", "»": r"\scriptstyle\gg", "⪰": r"\succeq", "⪯": r"\preceq",
    "⌈": r"\lceil", "⌉": r"\rceil", "⇒": r"\Rightarrow", "≡": r"\equiv", "∅": r"\emptyset",
}  # fmt: skip
_MATHS |= dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧ", "ABEZHIKMNOPTX", strict=True))
_MATHS |= {
    letter: "\\" + unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}
_MATHS |= {letter: _MATHS[letter.lower()].title() for letter in "ΓΔΘΛΞΠΣΥΦΨΩ"}
_MATHS |= {small: f"{{}}_{{{plain}}}" for small, plain in zip("₀₁₂₃₄₅₆₇₈₉₊₋ᵢⱼₖₙₛₜ", "0123456789+-ijknst", strict=True)}
_MATHS |= {small: f"{{}}^{{{plain}}}" for small, plain in zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ", "0123456789+-n", strict=True)}
# What pdfLaTeX sets with its default fonts, once letters are split from their accents.
_PDFLATEX = re.compile("[ -~ßæÆœŒøØłŁı¡¿§¶©°µ£½¼¾]|[A-Za-z][\u0300-\u0304\u0306-\u0308\u030a-\u030c\u0327]")
_EDGES = {"->": "→", "<->": "↔", "--": "—"}
_END_OF_LATIN = "\u0180"
# Only XeLaTeX and LuaLaTeX define \Umathchar. pdfLaTeX would stop at the character, so it prints the code point.
_BY_ENGINE = r"{{\ifdefined\Umathchar {}\else[U+{:04X}]\fi}}"


def visible(text: str) -> str:
    """Write control characters as escapes, so that text can neither steer a terminal nor break a line."""
    return _INVISIBLE.sub(lambda found: ascii(found[0])[1:-1], text)


def shortened(text: str, most: int) -> str:
    """Cut the middle out of a long text. Both ends stay, as names often differ only in their last characters."""
    return text if len(text) <= most else f"{text[: most - most // 3 - 1]}…{text[-(most // 3) :]}"


def html_text(text: str) -> str:
    """Escape for HTML, and for MathJax, which finds no formula across the border of an element."""
    return re.sub(r"[$\\]", r"<span>\g<0></span>", html.escape(visible(text)))


def markdown_text(text: str) -> str:
    """Escape for a cell of a Markdown table."""
    return re.sub(r"[\\`*_\[\]|$~]", r"\\\g<0>", html.escape(visible(text), quote=False))


def latex_text(text: str) -> str:
    """Escape for LaTeX's text mode. Edges, Greek letters and common signs become commands that pdfLaTeX knows."""
    text = re.sub("(?<= )(<->|->|--)(?= )", lambda arrow: _EDGES[arrow[0]], unicodedata.normalize("NFC", visible(text)))
    characters = re.findall(r".\u0302?", text)
    # The empty group keeps two hyphens from turning into a dash.
    return re.sub("-(?=-)", "-{}", "".join(map(_latex_character, characters)))


def _latex_character(character: str) -> str:
    if len(character) == 2:
        return rf"\ensuremath{{\hat{{{maths_letters(_LATEX_TEXT.get(character[0], character[0]))}}}}}"
    if character in _MATHS:
        return rf"\ensuremath{{{_MATHS[character]}}}"
    return _LATEX_TEXT.get(character) or _for_any_engine(character)


def _for_any_engine(character: str) -> str:
    known = character < _END_OF_LATIN and _PDFLATEX.fullmatch(unicodedata.normalize("NFD", character))
    return character if known else _BY_ENGINE.format(character, ord(character))


def maths_letters(formula: str) -> str:
    """Replace the letters beyond ASCII in a formula by what pdfLaTeX knows."""

    def replaced(found: re.Match[str]) -> str:
        return "{" + _MATHS.get(found[0], rf"\text{{{_for_any_engine(found[0])}}}") + "}"

    return re.sub(r"(?<!\\Umathchar )[^\x00-\x7f]", replaced, formula)


def for_mathjax(formula: str) -> str:
    """Put back the characters that only pdfLaTeX lacks."""
    return re.sub(r"\{\\ifdefined\\Umathchar (.)\\else\[U\+\w+\]\\fi\}", r"\1", formula)


def spreadsheet_text(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r")) else text
