import re
from pathlib import Path

import pytest

import rdag_exact as rd
from rdag_exact.errors import limits

STATED = [limit for limit in vars(limits).values() if isinstance(limit, limits.Limit)]


def test_more_work_raises_the_limits_on_work_only_and_only_inside_its_block():
    with rd.more_work(3):
        limits.TERMS.check(3 * limits.TERMS.default)
        limits.Budget().spend(3 * limits.STEPS.default)
        with pytest.raises(rd.LimitError):
            limits.VERTICES.check(limits.VERTICES.default + 1)
    with pytest.raises(rd.LimitError, match="more_work"):
        limits.TERMS.check(limits.TERMS.default + 1)
    with pytest.raises(rd.LimitError, match="more_work"):
        limits.Budget().spend(limits.STEPS.default + 1)


def test_the_limits_are_few_and_the_manual_lists_exactly_them():
    page = (Path(__file__).parent.parent / "docs" / "limits.md").read_text("utf-8")
    rows = re.findall(r"^\| (the [^|]*) \| ([\d,]+) \|", page, re.MULTILINE)
    assert sorted(rows) == sorted((limit.what, f"{limit.most:,}") for limit in STATED)
    assert len(STATED) <= 40
