import base64
import json
import re
import subprocess
import sys
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import pytest
import sympy
from IPython.core.formatters import DisplayFormatter

import rdag_exact as rd
from rdag_exact.display.displayed import Displayed
from rdag_exact.display.escaping import latex_text
from rdag_exact.display.parts import Figure, Formula, HeatMap, Plot, Report, Series, Table, WithDecimal
from tests.display.awkward import LABELS, compiled_text

PLOT = Plot("n_1", "$rank$", [Series("_<b>", [1, 2], [1, 3]), Series("b", [1], [2], "points")], [("50%", 1.5)], True)
HEAT_MAP = HeatMap("$e", "u", ["1", "<2>"], ["1"], [[12345], [0]])


@dataclass(repr=False)
class Result(Displayed):
    parts: list
    certain: bool = True

    def report(self):
        return Report("Title", "proved" if self.certain else "not proved", self.parts, self.certain)


def page(result):
    html = DisplayFormatter().format(result)[0]["text/html"]
    closed = re.sub(r"(<(w?br|img)[^>]*)>", r"\1/>", html).replace("&nbsp;", " ")
    return ElementTree.fromstring(f"<page>{closed}</page>")


def words(element):
    return "".join(element.itertext())


def test_text_is_aligned():
    table = Table(["colour", "value"], [["red", WithDecimal(Fraction(1, 3))], ["b", WithDecimal(10)]], "Values")
    result = Result(["Why.", table, Formula("M", sympy.Matrix([[1, -20], [300, 4]]))])
    assert repr(result).splitlines() == [
        "Title [proved]",
        "Why.",
        "",
        "Values",
        "colour  value",
        "-------------------------",
        "red       1/3  ≈ 0.333333",
        "b          10",
        "",
        "M =",
        "  [  1  -20]",
        "  [300    4]",
    ]


def test_formulas_in_a_table_stand_to_the_left():
    x = sympy.Symbol("x")
    assert repr(Result([Table(["f"], [[x], [x**2 + 1], [1]])])).splitlines()[-3:] == ["x", "x**2 + 1", "1"]


def test_every_sign_in_the_reports_has_a_latex_form():
    for path in Path(rd.__file__).parent.rglob("*.py"):
        source = path.read_text(encoding="utf-8")
        if "display.parts" in source:
            unknown = {c for c in latex_text(source.replace("\u0302", "")) if ord(c) > 255}
            assert not unknown, f"{path.name} uses signs that display/escaping.py lacks"


def test_the_status_shows_everywhere_and_needs_no_style():
    result = Result([], certain=False)
    assert "not proved" in repr(result)
    assert "not proved" in result.to_latex()
    assert "⚠ not proved" in words(page(result))
    assert "✓ proved" in words(page(Result([])))


def test_labels_stay_text_in_html():
    shown = page(Result([*LABELS, Table(LABELS, [LABELS], "<b>"), Formula("<b>", "<b>")]))
    assert [words(cell) for cell in shown.iter("td")] == [words(cell) for cell in shown.iter("th")] == LABELS
    assert len(list(shown.iter("b"))) == 1
    # MathJax looks for its delimiters within one run of text.
    assert all(run in ("$", "\\") for run in shown.itertext() if "$" in run or "\\" in run)


def test_labels_cannot_steer_a_terminal():
    assert "\x1b" not in repr(Result(["\x1b[2J", Table(["\x1b"], [["\x1b"]], "\x1b")]))


def test_large_parts_do_not_flood_the_cell():
    huge = Fraction(3**21_000, 7**12_000)
    parts = [
        "word " * 10**5,
        Table(["a", "b", "c"], [[WithDecimal(huge), huge, "x" * 10**4]] * 10**5),
        Table(["a"] * 1000, [[1] * 1000]),
        Formula("M", sympy.eye(30) * sympy.Rational(huge.numerator, 11)),
        Formula("empty", sympy.zeros(0, 3)),
    ]
    for text in (repr(Result(parts)), words(page(Result(parts)))):
        assert len(text) < 12_000
        assert "100,000 rows" in text
        assert "1,000 columns" in text


@pytest.mark.parametrize(("chart", "texts"), [(PLOT, {"n_1", "$rank$", "_<b>", "50%"}), (HEAT_MAP, {"<2>", "12,345"})])
def test_charts_are_images_with_their_text(chart, texts):
    result = Result([Figure(lambda: None), Figure(lambda: chart)])
    (image,) = page(result).iter("img")
    svg = base64.b64decode(image.get("src").removeprefix("data:image/svg+xml;base64,")).decode()
    assert texts <= set(ElementTree.fromstring(svg).itertext())
    with matplotlib.rc_context({"figure.facecolor": "black"}):
        assert result.to_svg() == svg


def test_a_result_without_a_picture_says_so():
    with pytest.raises(rd.NotApplicableError, match="no picture"):
        Result([Figure(lambda: None)]).to_svg()


def test_without_the_extra_the_rest_shows_and_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.style", None)
    shown = words(page(Result(["The reason.", Figure(lambda: PLOT)])))
    assert "The reason." in shown
    assert "[notebook]" in shown


def test_printing_loads_nothing_slow():
    script = (
        "import sys, rdag_exact as rd; model = rd.example('5.2'); print(model, rd.thresholds(model)); model.to_dot();"
        "assert not {'sympy', 'matplotlib', 'pygraphviz', 'pandas'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-X", "utf8", "-c", script], check=True, capture_output=True)


@pytest.mark.slow
def test_latex_compiles(tmp_path):
    symbols = sympy.Matrix([sympy.Symbol(label) for label in [*LABELS[:7], "λ_größe", "lambda_red"]])
    formulas = [Formula("Σ̂₀", symbols), Formula("I", sympy.eye(20) / 3), Formula("R", WithDecimal(Fraction(1, 3**99)))]
    result = Result([*LABELS, "χ² ≥ α → 𝔽", Table(LABELS, [LABELS], "[caption]"), *formulas])
    assert "[caption]" in compiled_text(result.to_latex(), tmp_path)


@pytest.mark.slow
def test_no_character_stops_pdflatex(tmp_path):
    characters = [*map(chr, range(0x20, 0x530)), *map(chr, range(0x2000, 0x2300)), "身", "😀"]
    symbols = [Formula("x", sympy.Symbol(name)) for name in ("lambda_身", "身 高", "ϑ_ą", "«x»")]
    text = compiled_text(Result([*characters, "ö\u0302", *symbols]).to_latex(), tmp_path)
    assert "[U+8EAB]" in text


def test_mathjax_gets_the_characters_that_pdflatex_lacks():
    shown = words(page(Result([Formula("x", sympy.Symbol("lambda_身") + sympy.Symbol("身 高"))])))
    assert shown.count("身") == 2
    assert "Umathchar" not in shown


def test_a_result_is_neither_true_nor_false_unless_it_says_so():
    with pytest.raises(rd.NotApplicableError, match="neither true nor false"):
        bool(Result([]))


def test_the_record_for_json_keeps_every_digit():
    record = Result(["Why.", Table(["x"], [[WithDecimal(Fraction(1, 3**40))], [2**60], [None]])], False).to_dict()
    assert json.loads(json.dumps(record)) == record
    assert (record["proved"], record["notes"]) == (False, ["Why."])
    assert record["tables"][0]["rows"] == [[f"1/{3**40}"], [str(2**60)], [None]]
