"""Labels that some format would take for markup, and a way to compile LaTeX."""

import shutil
import subprocess

import pytest

import rdag_exact as rd

LABELS = ["a_1", "50%", "<b>", "=A1", "$x$", r"\N", 'say "a"', "&amp;", "{#~^}", "[1]", "*|*", "a--b", "λ₁", "größe"]
LABELS += ["ϑ", "«x»"]


def awkward_model():
    edges = {(parent, child): child for parent, child in zip(LABELS, LABELS[3:], strict=False)}
    return rd.RDAG({label: label for label in LABELS}, edges)


def compiled_text(body, folder, *, a4=False):
    """Return the text of the PDF that pdfLaTeX makes of ``body``."""
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        pytest.skip("needs pdflatex and pdftotext")
    packages = r"\usepackage{amsmath}" if a4 else r"\usepackage{amsmath,tikz}\usepackage[papersize=90cm]{geometry}"
    source = rf"\documentclass[a4paper]{{article}}{packages}\begin{{document}}" + f"\n{body}\n" + r"\end{document}"
    (folder / "page.tex").write_text(source, encoding="utf-8")
    run = subprocess.run(["pdflatex", "-interaction=nonstopmode", "page.tex"], cwd=folder, capture_output=True)
    assert run.returncode == 0, run.stdout.decode(errors="replace")[-2000:]
    assert not (a4 and (b"Overfull" in run.stdout or b"too large" in run.stdout)), run.stdout.decode(errors="replace")[
        -2000:
    ]
    return subprocess.run(["pdftotext", "page.pdf", "-"], cwd=folder, capture_output=True, check=True).stdout.decode()
