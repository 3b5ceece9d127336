"""The counted census against the listed one."""

import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import permutations
from pathlib import Path

import pytest

import rdag_exact as rd
from rdag_exact.search.counting import stages
from rdag_exact.search.enumeration.colourings import Colourings, fixed_partitions
from rdag_exact.search.tables import census_runs
from rdag_exact.search.tables.census_cells import COLUMNS
from rdag_exact.search.tables.colour_thresholds import normal_form
from tests.search.test_census import values

slow = pytest.mark.slow
THREE_LAYERS = rd.RDAG.parse("a -> c; a -> d; b -> c; b -> d; a -> e; a -> f; b -> e; b -> f; c -> e; d -> f")
TWO_TRIANGLES = rd.RDAG.parse("a -> b -> c; a -> c; d -> e -> f; d -> f")


def census(monkeypatch, counted, size, **keywords):
    monkeypatch.setattr(census_runs, "can_count", lambda *_: counted)
    return rd.census(size, **({"workers": 1} | keywords))


@pytest.mark.parametrize(
    ("size", "keywords"),
    [
        (1, {}),
        (4, {}),
        (4, {"edge_colours": range(2, 6, 2), "edges_inside_colours": False}),
        (4, {"edge_colours": 4, "vertex_colours": 2, "transitive": True}),
        (4, {"edges": 9}),
        (6, {"dag": TWO_TRIANGLES}),
        (7, {"edges": 2, "vertex_colours": 2}),
        pytest.param(5, {}, marks=slow),
        pytest.param(6, {"dag": THREE_LAYERS}, marks=slow),
        pytest.param(6, {"edges": 4}, marks=slow),
        pytest.param(6, {"edges": 14, "edge_colours": 2, "vertex_colours": range(3)}, marks=slow),
        pytest.param(6, {"edges": 13, "edge_colours": 12, "vertex_colours": 2}, marks=slow),
    ],
    ids=lambda value: str(value)[:60],
)
def test_counting_agrees_with_listing_and_each_example_lies_in_its_cell(monkeypatch, size, keywords):
    counted = census(monkeypatch, True, size, **keywords)
    assert counted.counts(*COLUMNS) == census(monkeypatch, False, size, **keywords).counts(*COLUMNS)
    assert all(values(model) == cell for cell, model in counted.examples(*COLUMNS).items())


def test_a_counted_census_resumes_and_a_listed_one_goes_on_listing(monkeypatch, tmp_path):
    monkeypatch.setattr(stages, "_LEAST_SHARED_EDGES", 3)
    with ThreadPoolExecutor(1) as closed:
        pass
    for counted, stage in ((True, "ranks"), (False, "census")):
        first = census(monkeypatch, counted, 4, checkpoint=tmp_path / stage)
        assert list((tmp_path / stage).glob(f"{stage}-*"))
        assert census(monkeypatch, True, 4, checkpoint=tmp_path / stage, executor=closed) == first == rd.census(4)


@pytest.mark.parametrize("symmetry", [(1, 0, 3, 2, 4, 5), (3, 0, 1, 2, 5, 4), (2, 3, 4, 5, 1, 0), (0, 2, 3, 1)])
@pytest.mark.parametrize(("most_colours", "most_merges"), [(2, 6), (6, 6), (5, 2)])
def test_fixed_partitions_are_those_of_the_definition(symmetry, most_colours, most_merges):
    def blocks(row):
        return frozenset(frozenset(k for k, own in enumerate(row) if own == colour) for colour in row)

    rows = Colourings((len(symmetry),), range(len(symmetry) - most_merges, most_colours + 1)).rows().tolist()
    wanted = [blocks(row) for row in rows if blocks([row[k] for k in symmetry]) == blocks(row)]
    found = [blocks(row) for batch in fixed_partitions(symmetry, most_colours, most_merges) for row in batch.tolist()]
    assert Counter(found) == Counter(wanted)


def test_isomorphic_supports_have_one_normal_form():
    rows = [(0, 1), (1, 2), (2, 3), (0, 1, 3)]
    forms = {
        normal_form(tuple(tuple(sorted(names[parent] for parent in row)) for row in order))[0]
        for names in permutations(range(4))
        for order in permutations(rows)
    }
    assert len(forms) == 1


def test_the_manuals_table_on_six_vertices_adds_up_and_has_an_example_in_each_cell():
    page = (Path(__file__).parents[2] / "docs" / "searches.md").read_text(encoding="utf-8")
    section = page.partition("### Six vertices")[2].partition("\n## ")[0]
    rows = re.findall(r"\| (\d) \| (\d) \| ([\d,]+) \| `(.*)` \|", section)
    counts = {(int(e), int(u)): int(count.replace(",", "")) for e, u, count, _ in rows}
    assert (sum(counts.values()), counts[6, 6]) == (rd.count_models(6), rd.count_models(5))
    found = [rd.thresholds(rd.RDAG.parse(text)) for *_, text in rows]
    assert [(each.existence, each.uniqueness) for each in found] == list(counts)
