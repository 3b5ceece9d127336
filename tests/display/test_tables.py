import csv
import io
from fractions import Fraction

import pytest
import sympy
from flint import fmpq

import rdag_exact as rd
from rdag_exact.display.parts import Table, WithDecimal
from rdag_exact.display.tables import to_csv, to_latex, to_markdown
from tests.display.awkward import LABELS, compiled_text

AWKWARD = Table(["a_b", "n"], [[label, Fraction(k, 7)] for k, label in enumerate(LABELS)], "100%\n\\bad")


def read_csv(table):
    return list(csv.reader(io.StringIO(to_csv(table), newline="")))


def test_csv_keeps_text_and_guards_formulas():
    texts = ["a,b", 'say "a"', "two\nlines", "one\rline", "=A1", "+1", "-x", "@SUM(1)", " =A1"]
    guarded = [*texts[:4], *("'" + text for text in texts[4:])]
    assert read_csv(Table(["=head"], [[text] for text in texts])) == [["'=head"], *([text] for text in guarded)]
    assert read_csv(Table(["x"], [[-sympy.Symbol("A1")], [sympy.Rational(-1, 2)]]))[1:] == [["'-A1"], ["-1/2"]]


def test_csv_holds_every_digit():
    number = fmpq(3) ** 20_000 / 7
    header, row = read_csv(Table(["value"], [[WithDecimal(number)]]))
    assert header == ["value", "value (decimal)"]
    assert fmpq(row[0]) == number


@pytest.mark.parametrize("export", [to_csv, to_latex, to_markdown])
def test_no_row_is_left_out(export):
    text = export(Table(["name"], [[f"row{k}x"] for k in range(500)]))
    assert all(f"row{k}x" in text for k in range(500))


def test_markdown_renders_back_to_the_labels():
    from xml.etree import ElementTree

    from markdown_it import MarkdownIt

    page = ElementTree.fromstring(f"<p>{MarkdownIt().enable('table').render(to_markdown(AWKWARD))}</p>")
    assert [row[0].text for row in page.iter("tr")] == ["a_b", *LABELS]


def test_latex_escapes():
    text = to_latex(AWKWARD)
    for escaped in (r"a\_1", r"50\%", r"\textless{}b\textgreater{}", r"\$x\$", r"\textbackslash{}N", "a-{}-b"):
        assert escaped in text
    assert text.splitlines()[1] == r"\begin{tabular}{lr}"


@pytest.mark.slow
def test_latex_compiles_to_the_labels(tmp_path):
    text = compiled_text(to_latex(AWKWARD), tmp_path)
    assert all(label in text for label in ("50%", "<b>", "=A1", r"\N", "&amp;", "[1]", "a--b"))


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"caption": "Long", "label": "long"}])
def test_a_long_table_breaks_across_pages(tmp_path, options):
    counts = rd.census(4).table("edges", "edge_colours", "vertex_colours")
    numbered = rd.threshold_table(lambda k: rd.families.star(2), {"k": range(7000, 7150)})
    text = compiled_text("\n".join(x.to_latex(**options) for x in (counts, numbered)), tmp_path, a4=True)
    assert all(str(k) in text for k in range(7000, 7150)) and text.count("s1:") == len(counts.rows)
    assert ("Table 2: Long" in text) == bool(options)


@pytest.mark.slow
def test_a_comparison_of_fits_keeps_within_the_page(tmp_path):
    texts = {"linked": "a: l1 -> b1, l2 -> b2", "separate": "l1 -> b1; l2 -> b2"}
    fits = {name: rd.mle(rd.parse_model(text), rd.frets_heads()) for name, text in texts.items()}
    assert "separate" in compiled_text(rd.compare_fits(fits).to_latex(), tmp_path, a4=True)
