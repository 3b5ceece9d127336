import inspect
import pkgutil
import re
from pathlib import Path

import pytest

import rdag_exact as rd
from rdag_exact.errors import limits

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


@pytest.mark.xfail(reason="the limits are being merged")
def test_the_limits_page_lists_exactly_the_limits():
    stated = [limit for limit in vars(limits).values() if isinstance(limit, limits.Limit)]
    rows = re.findall(r"^\| (the .*) \| ([\d,]+) \|$", (ROOT / "docs" / "limits.md").read_text("utf-8"), re.MULTILINE)
    assert sorted(rows) == sorted((limit.what.rstrip(","), f"{limit.most:,}") for limit in stated)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([\w./-]+)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", (page.parent / target).read_text("utf-8"), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}
