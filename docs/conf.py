"""The manual as a site: `sphinx-build -W -c docs . build/site` in a clone.

The pages are plain Markdown. Their tables of contents and the reference are added here, as they are read.
"""

import inspect
import re
import shutil
from pathlib import Path

import rdag_exact as rd

project = "rdag_exact"
release = rd.__version__
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "docs/**", "notebooks/*.ipynb"]
default_role = "py:obj"
html_theme = "pydata_sphinx_theme"
html_theme_options = {"header_links_before_dropdown": 4}
html_show_copyright = html_show_sourcelink = False
myst_heading_anchors = 4
myst_enable_extensions = ["dollarmath"]
nb_execution_mode = "off"
autodoc_member_order = "bysource"
autodoc_typehints = "none"
napoleon_use_ivar = True
# An attribute such as `n` has the same name in many classes, and needs no link.
suppress_warnings = ["ref.python"]

ROOT = Path(__file__).parent.parent


def contents(page: str, text: str) -> str:
    """The README leads to the pages in its table, and a page to those in the folder of its own name."""
    if page == root_doc:
        entries = re.findall(r"\]\(([\w/-]+)\.md\)", text.partition("## Manual")[2].partition("\n## ")[0])
    else:
        folder = ROOT / ("notebooks" if page == "docs/notebooks" else page)
        files = sorted(file for file in folder.glob("*") if file.suffix in (".md", ".ipynb"))
        entries = [f"/{file.relative_to(ROOT).with_suffix('').as_posix()}" for file in files]
    return "\n".join(["\n```{toctree}\n:hidden:\n", *dict.fromkeys(entries), "```\n"]) if entries else ""


def entry(name: str) -> str:
    """One public name, for autodoc."""
    value = getattr(rd, name)
    if inspect.ismodule(value):
        return f".. automodule:: {value.__name__}\n   :members:\n"
    if inspect.isclass(value):
        return f".. autoclass:: rdag_exact.{name}\n   :members:\n   :inherited-members: {FOREIGN_BASES}\n"
    return f".. autofunction:: rdag_exact.{name}\n"


FOREIGN_BASES = ", ".join(
    sorted(
        {
            base.__name__
            for name in rd.__all__
            for base in getattr(getattr(rd, name), "__mro__", ())
            if not base.__module__.startswith("rdag_exact")
        }
    )
)


def reference() -> str:
    """Every public name, package by package."""
    blocks = {package: "\n".join(map(entry, getattr(rd, package).__all__)) for package in rd._PACKAGES.split()}
    return "".join(f"\n## {package}\n\n```{{eval-rst}}\n{block}```\n" for package, block in blocks.items() if block)


def extend(app, page, source):
    source[0] += reference() if page == "docs/reference" else contents(page, source[0])


def write_index(app, error):
    if error is None:
        shutil.copy(Path(app.outdir) / "README.html", Path(app.outdir) / "index.html")


def setup(app):
    app.connect("source-read", extend)
    app.connect("build-finished", write_index)
