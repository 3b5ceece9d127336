import inspect
import pkgutil
import re
from pathlib import Path

import grimp
import networkx as nx
import pytest

import rdag_exact as rd

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


@pytest.mark.parametrize("name", rd.__all__)
def test_a_public_name_is_documented(name):
    value = getattr(rd, name)
    assert inspect.getdoc(value)
    if inspect.isfunction(value) and inspect.signature(value).parameters:
        assert re.search(r"Parameters\n-+\n", inspect.getdoc(value))


def test_no_module_hides_a_public_name():
    """Importing a module binds its name in the package, over a function of the same name."""
    for package in pkgutil.iter_modules(rd.__path__):
        modules = {module.name for module in pkgutil.iter_modules([str(ROOT / "rdag_exact" / package.name)])}
        hidden = modules.intersection(getattr(getattr(rd, package.name, None), "__all__", ()))
        assert hidden <= {"families", "hypotheses"}


def test_no_files_import_each_other():
    """Imports inside functions and those for type checking count too."""
    graph = grimp.build_graph("rdag_exact", cache_dir=None)
    imports = nx.DiGraph([(a, b) for a in graph.modules for b in graph.find_modules_directly_imported_by(a)])
    assert [sorted(part) for part in nx.strongly_connected_components(imports) if len(part) > 1] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([\w./-]+)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", (page.parent / target).read_text("utf-8"), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}
