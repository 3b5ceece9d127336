"""Tables of thresholds for undirected models."""

import json
import re
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import networkx as nx
import pytest

import rdag_exact as rd
from rdag_exact.search.tables import census_cells, family_tables


def pair(model):
    found = rd.thresholds(model)
    return found.weak, found.existence


def test_the_census_agrees_with_thresholds_on_the_graphs_of_the_atlas():
    graphs = [rd.RCON.from_networkx(graph) for graph in nx.graph_atlas_g() if len(graph) == 5]
    result = rd.census(5, directed=False, space="uncoloured")
    assert result.counts("weak", "existence") == Counter(map(pair, graphs))
    assert result.counts("connected") == {(False,): 13, (True,): 21}
    assert all(pair(model) == cell for cell, model in result.examples("weak", "existence").items())


def test_a_labelled_census_has_every_labelling(tmp_path):
    result = rd.census(3, directed=False, labelled=True, checkpoint=tmp_path)
    assert result.counts("weak", "existence") == Counter(map(pair, rd.all_models(3, directed=False, labelled=True)))
    assert result == rd.census(3, directed=False, labelled=True, checkpoint=tmp_path)
    with pytest.raises(rd.ArgumentError, match="another job"):
        rd.census(3, labelled=True, checkpoint=tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(("title", "keywords"), [("Coloured", {}), ("Uncoloured", {"space": "uncoloured"})])
def test_the_manuals_tables(title, keywords):
    page = (Path(__file__).parents[2] / "docs" / "searches.md").read_text(encoding="utf-8")
    section = page.partition(f"### {title} graphs")[2].partition("\n#")[0]
    rows = [list(map(int, re.findall(r"\d+", line))) for line in re.findall(r"^\| \d.*", section, re.MULTILINE)]
    for size in range(1, len(rows[0]) - 1):
        result = rd.census(size, directed=False, **keywords)
        assert result.counts("weak", "existence") == {(row[0], row[1]): row[size + 1] for row in rows if row[size + 1]}


def test_the_smallest_graph_with_a_chance_of_an_mle_is_the_4_cycle():
    # Buhl's example.
    found = rd.find_counterexample(lambda g: len(set(pair(g))) == 1, 5, directed=False, space="uncoloured")
    assert found.smallest
    assert nx.is_isomorphic(found.model.to_networkx(), nx.cycle_graph(4))


def test_a_family_of_undirected_models():
    table = rd.threshold_table(lambda m: rd.RCON.from_networkx(nx.cycle_graph(m)), {"m": [3, 9]})
    assert (table.columns, table.rows) == (("m", "weak", "existence", "proved"), ((3, 3, 3, True), (9, 2, 3, True)))
    assert rd.threshold_table(rd.families.complete, {"size": [4]}, directed=False).rows == ((4, 4, 4, True),)


def test_an_unknown_threshold_is_none(monkeypatch):
    def unknown(model, **_):
        return SimpleNamespace(weak=1, existence=rd.UnknownThreshold(1, 2), proved=True)

    monkeypatch.setattr(census_cells, "thresholds", unknown)
    monkeypatch.setattr(family_tables, "thresholds", unknown)
    result = rd.census(2, directed=False)
    assert (result.counts("weak", "existence"), result.proved) == ({(1, None): 4}, False)
    assert "some thresholds are unknown" in repr(result)
    (row,) = rd.threshold_table(rd.families.star, {"leaves": [2]}, directed=False).to_dict()["rows"]
    assert (row["existence"], row["existence_lower"], row["existence_upper"]) == (None, 1, 2)


def test_the_command(rdag):
    status, output, _ = rdag("census", 4, "--undirected", "--space", "uncoloured", "--labelled", "--json")
    rows = json.loads(output)["rows"]
    assert (status, sum(row["models"] for row in rows)) == (0, 2**6)
    assert [row["models"] for row in rows if row["weak"] < row["existence"]] == [3]
    output = rdag("census", 2, "--undirected", "--by", "dimension", "--format", "latex", "--label", "two")[1]
    assert "\\label{two}" in output
    assert rdag("census", 3, "--undirected", "--by", "uniqueness")[0] == rdag("census", 3, "--caption", "x")[0] == 2
