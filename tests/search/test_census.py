import csv
import io
import json
import pickle
import random
from collections import Counter
from itertools import islice, product
from types import SimpleNamespace

import numpy as np
import pytest
from flint import nmod_mat

import rdag_exact as rd
from rdag_exact.display.parts import Figure, HeatMap
from rdag_exact.ranks.unknown import known
from rdag_exact.search.enumeration.restrictions import Restrictions
from rdag_exact.search.enumeration.shards import Piece, all_shards, shard_rows
from rdag_exact.search.tables import colour_thresholds
from rdag_exact.search.tables.census_cells import COLUMNS, shard_census
from rdag_exact.search.tables.pattern_ranks import rank_bounds
from tests.search.definitions import RESTRICTIONS, compatible, structure


def values(model):
    """Every column, from the functions that users call on one model."""
    found = rd.thresholds(model)
    record = structure(model) | {"compatible": compatible(model), "proved": found.proved}
    for name in ("existence", "uniqueness"):
        value, bounds = getattr(found, name), getattr(found.bounds, name)
        value = known(value)
        gaps = (None, None) if bounds is None else (value - bounds[0], bounds[1] - value)
        record |= {name: value, f"{name}_lower_gap": gaps[0], f"{name}_upper_gap": gaps[1]}
    return tuple(record[name] for name in COLUMNS)


@pytest.mark.parametrize(
    ("size", "keywords"),
    [(1, {}), (2, {}), (4, {}), (3, {"include_incompatible": True}), (5, {"patterns": True})],
    ids=str,
)
def test_every_column_agrees_with_the_functions_on_one_model(size, keywords):
    models = list(rd.all_models(size, **keywords))
    found, result = list(map(values, models)), rd.census(size, **keywords)
    assert result.counts(*COLUMNS) == Counter(found)
    assert result.examples(*COLUMNS) == dict(reversed(list(zip(found, models, strict=True))))
    assert (result.total, result.proved) == (len(models), True)


@pytest.mark.parametrize("restrictions", RESTRICTIONS[1::2], ids=str)
def test_a_restricted_census_is_part_of_the_whole(restrictions):
    def allowed(cell):
        found = [(cell[COLUMNS.index(name)], wanted) for name, wanted in restrictions.items()]
        return all(value in wanted if isinstance(wanted, range) else value == wanted for value, wanted in found)

    wanted = {cell: count for cell, count in rd.census(4).counts(*COLUMNS).items() if allowed(cell)}
    assert rd.census(4, **restrictions).counts(*COLUMNS) == wanted


@pytest.mark.parametrize(("size", "colouring"), [(5, "variances"), (6, "variances"), (7, "variances"), (8, "lags")])
def test_pieces_of_the_largest_frames_agree_with_the_functions_on_one_model(size, colouring):
    rng = random.Random(size)
    restrictions = Restrictions.read({"dag": rd.families.complete(size, colouring), "vertex_colours": size % 2 + 1})
    frame = next(all_shards(size, restrictions, one_by_one=True))[0].frame
    for _ in range(4):
        part = frame.colourings
        while part.size > 40:
            first, fresh = part.open_colours()
            part = part._replace(prefix=(*part.prefix, rng.randint(first, fresh)))
        shard = (Piece(frame, part),)
        wanted = Counter(values(model) for _, rows in shard_rows(shard) for model in frame.models(rows))
        assert {cell: count for cell, count, _ in shard_census({}, shard)[1]} == wanted


@pytest.mark.slow
def test_a_sample_of_the_five_vertex_census_agrees_with_the_functions_on_one_model():
    for shard in islice(all_shards(5, Restrictions(), one_by_one=True), 0, None, 50):
        wanted = Counter(values(model) for frame, rows in shard_rows(shard) for model in frame.models(rows))
        assert {cell: count for cell, count, _ in shard_census({}, shard)[1]} == wanted


@pytest.mark.parametrize(
    ("support", "colouring", "rank", "upper"),
    [
        # The commutator: its determinant cancels, and no set of children shows it.
        (((0, 2), (0, 2), (0, 1), (0, 1)), [0, 1, 2, 3, 3, 1, 2, 0], 3, 4),
        # The triangle has rank 3, but only 2 in characteristic 2.
        (((0, 1), (0, 2), (1, 2)), [0, 1, 2, 1, 2, 0], 2, 3),
        # diag(x, y, x + y) is singular at every point of F_2.
        (((0,), (1,), (0, 1)), [0, 1, 2, 2], 3, 3),
    ],
)
def test_bounds_leave_open_what_they_cannot_prove(support, colouring, rank, upper):
    assert [bound[0, 0] for bound in rank_bounds(support, np.array([colouring], dtype=np.uint8))] == [rank, upper]


@pytest.mark.parametrize("seed", range(40))
def test_bounds_enclose_the_rank_at_a_large_random_point(seed):
    rng = random.Random(seed)
    width = rng.randint(1, 6)
    support = tuple(sorted(tuple(sorted(rng.sample(range(width), rng.randint(1, width)))) for _ in range(8 - width)))
    edges = [(child, parent) for child, parents in enumerate(support) for parent in parents]
    # A colour of a large frame keeps its number there, which may be high.
    names = [rng.sample(range(rng.choice([16, 28])), rng.randint(1, len(edges))) for _ in range(30)]
    colourings = [[rng.choice(own) for _ in edges] for own in names]
    lower, upper = rank_bounds(support, np.array(colourings, dtype=np.uint8))
    prime = 2**61 - 1
    for n, (place, colouring) in product(range(1, len(lower) + 1), enumerate(colourings)):
        samples = [[rng.randrange(prime) for _ in range(n)] for _ in range(width)]
        matrix = nmod_mat(28, len(support) * n, prime)
        for ((child, parent), colour), k in product(zip(edges, colouring, strict=True), range(n)):
            matrix[colour, child * n + k] += samples[parent][k]
        assert lower[n - 1, place] <= matrix.rank() <= upper[n - 1, place]


def test_one_unproved_rank_makes_the_census_unproved(monkeypatch):
    def unproved(*arguments, real=colour_thresholds.Reduction):
        rank = real(*arguments)
        rank.settle(10**6)
        return SimpleNamespace(settle=lambda _: None, lower=rank.lower, upper=rank.lower + 1)

    monkeypatch.setattr(colour_thresholds, "Reduction", unproved)
    monkeypatch.setattr(colour_thresholds, "_table", colour_thresholds._table.__wrapped__)
    monkeypatch.setattr(colour_thresholds, "_open_rank", colour_thresholds._open_rank.__wrapped__)
    result = rd.census(6, workers=1, patterns=True, edges=6, edge_colours=3)
    assert not result.proved
    assert 0 < result.counts("proved")[False,] < result.total
    assert "not proved" in repr(result)
    assert "not proved" in result.table().to_markdown()


def test_columns_of_the_users_own():
    columns = {
        "sinks": lambda g: np.int64(sum(not g.children(v) for v in g.vertices)),
        "verdict": rd.is_group,
        "mixed": lambda g: None if not g.edges else "one" if len(g.edges) == 1 else [len(g.edges), 0.5],
    }
    result = rd.census(3, columns=columns)
    assert result.counts("sinks") == Counter((int(columns["sinks"](g)),) for g in rd.all_models(3))
    assert result.counts("verdict", "is_group") == {(False, False): 19, (True, True): 26}
    assert list(result.counts("mixed")) == [("one",), ((2, 0.5),), ((3, 0.5),), (None,)]
    assert pickle.loads(pickle.dumps(result)) == result


def test_the_sizes_of_classes_count_the_markov_equivalence_classes():
    # OEIS A007984: there are 185 classes of DAGs on four labelled vertices.
    sizes = rd.census(4, space="uncoloured", labelled=True, columns=["class_size"]).counts("class_size")
    assert sum(count // size for (size,), count in sizes.items()) == 185
    sizes = rd.census(4, directed=False, space="uncoloured", columns=["class_size"]).counts("class_size")
    assert (sizes[0,], sizes[24,]) == (1, 1)


def test_exports_hold_the_same_table():
    result = rd.census(3, columns={"=a_1": lambda g: "50%"})
    table = result.table("existence", "=a_1")
    assert table.to_pandas()["models"].tolist() == [22, 19, 4]
    header, *rows = csv.reader(io.StringIO(table.to_csv()))
    assert header == ["existence", "'=a_1", "models", "example"]
    assert [rd.thresholds(rd.RDAG.parse(row[3])).existence for row in rows] == [1, 2, 3]
    record = json.loads(table.to_json())
    assert record["proved"]
    assert [rd.RDAG.parse(row["example"]) for row in record["rows"]] == [row[-1] for row in table.rows]
    assert r"50\%" in table.to_latex()
    assert table.to_markdown().count("\n| ") == 4


def test_a_census_shows_a_heat_map():
    (figure,) = (part for part in rd.census(3).report().parts if isinstance(part, Figure))
    assert figure.build() == HeatMap("existence", "uniqueness", [*"123"], [*"123"], [[19, 3, 0], [0, 19, 0], [0, 0, 4]])


def test_results_are_equal_only_for_one_question_and_are_no_truth_values():
    result = rd.census(3)
    assert len({result, rd.census(3), rd.census(3, edges=range(9))}) == 2
    assert len({result.table(), rd.census(3).table(), result.table("edges")}) == 2
    assert result.to_dict() == json.loads(result.table().to_json())
    for whole in (result, result.table()):
        with pytest.raises(rd.NotApplicableError):
            bool(whole)


def test_a_census_of_nothing():
    result = rd.census(3, edges=7)
    assert (result.total, result.counts("existence")) == (0, {})
    assert "the 0 " in repr(result)


@pytest.mark.parametrize(
    ("size", "keywords", "message"),
    [
        (6, {}, "26,418,553,602 models"),
        (6, {"connected": True}, "about 26,"),
        (5, {"include_incompatible": True, "columns": {"x": len}}, "24,210,729 models"),
        (8, {}, "vertex-coloured graphs"),
        (9, {"insist": True}, "past the limit of 8"),
        (3, {"columns": {"existence": len}}, "taken"),
        (3, {"columns": {"x": 1}}, "must be a function"),
        (3, {"columns": [len]}, "must map names"),
        (3, {"columns": {"x": lambda g: 1 / len(g.edges)}}, "'x' failed on RDAG.*ZeroDivisionError"),
        (3, {"columns": {"x": lambda g: {1}}}, "convert it"),
        (3, {"columns": {"x": lambda g: float("nan")}}, "finite float"),
        (3, {"columns": {"x": lambda g: 10**5000}}, "4300 digits"),
        (7, {"is_group": True}, "vertex-coloured graphs"),
        (3, {"workers": 0}, "workers must be"),
        (3, {"executor": "dask"}, "executor must be"),
    ],
)
def test_refusals(size, keywords, message):
    with pytest.raises(rd.RdagError, match=message):
        rd.census(size, **keywords)


def test_an_unknown_column_is_refused_with_the_known_ones():
    with pytest.raises(rd.ArgumentError, match="'uniqueness'"):
        rd.census(2).counts("unique")


def test_the_command(rdag):
    status, output, _ = rdag("census", 4, "--json", "--by", "is_group", "--transitive", "--edges", "0-6")
    assert status == 0
    assert json.loads(output)["rows"][1]["models"] == 328
    status, output, _ = rdag("census", "--dag", "example:0.1", "--format", "csv", "--no-examples", "--by", "edges")
    assert (status, output) == (0, f"edges,models\n2,{sum(1 for _ in rd.all_models(dag=rd.example('0.1')))}\n")
    assert "[proved]" in rdag("census", 3)[1]


@pytest.mark.parametrize("arguments", [[9], [5, "--by", "nothing"], [3, "--edges", "x"], [3, "--edges", "3-1"], []])
def test_the_command_refuses(rdag, arguments):
    status, output, errors = rdag("census", *arguments)
    assert (status, output) == (2, "")
    assert errors.startswith("rdag: ")


def test_a_uniqueness_that_was_not_computed_is_not_proved():
    found = rd.census(5, edges=2, include_incompatible=True)
    assert (None,) in found.counts("uniqueness")
    assert (found.proved, found.table().proved, found.table("existence").proved) == (False, False, True)
    assert "unknown" in found.to_latex(label="t")


def test_a_small_census_on_five_vertices_has_the_uniqueness_of_linked_colours():
    options = {"include_incompatible": True, "edges": 2}
    wanted = Counter((known(rd.thresholds(model).uniqueness),) for model in rd.all_models(5, **options))
    assert rd.census(5, **options).counts("uniqueness") == wanted


def test_a_column_does_not_pass_off_a_counted_degree_as_proved():
    assert rd.census(2, columns={"degree": rd.ml_degree}).counts("degree") == {(1,): 4}
    with pytest.raises(rd.ArgumentError, match=r"not proved.*int\(value\)"):
        rd.census(3, include_incompatible=True, columns={"degree": rd.ml_degree})
    with pytest.raises(rd.ArgumentError, match="an object of type RDAGThresholds is not None"):
        rd.census(2, columns={"thresholds": rd.thresholds})


def test_columns_of_the_command_add_up(rdag):
    assert rdag("census", 3, "--by", "edges", "--by", "existence") == rdag("census", 3, "--by", "edges,existence")
