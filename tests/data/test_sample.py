import pickle
import random
from array import array
from decimal import Decimal
from fractions import Fraction
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import sympy
from numpy.dtypes import StringDType

import rdag_exact as rd
from rdag_exact.data import observations

MODEL = rd.RDAG.parse("slope: x -> y")
TEXT = {"x": ["0.1", "-2", "30.25"], "y": ["7", "0.003", "0"]}
FLOATS = {name: list(map(float, cells)) for name, cells in TEXT.items()}
EXACT = sympy.Matrix([list(map(sympy.Rational, cells)) for cells in TEXT.values()])


def each(convert):
    return {name: convert(cells) for name, cells in TEXT.items()}


@pytest.mark.parametrize(
    "table",
    [
        TEXT,
        FLOATS,
        *(each(lambda cells, kind=kind: list(map(kind, cells))) for kind in (Fraction, Decimal, sympy.Rational)),
        *(
            each(lambda cells, kind=kind: np.array(cells).astype(kind))
            for kind in ("f4", "f8", ">f8", "g", "S", "T", "O")
        ),
        {"x": [np.float32(0.1), -2, Fraction(121, 4)], "y": (np.int8(7), " 3e-3", Decimal(0))},
        {"x": pd.Series(FLOATS["x"], dtype="float32"), "y": pl.Series(TEXT["y"])},
        *(pd.DataFrame(FLOATS).astype(kind) for kind in ("float32", "float64", "Float32", "object", "category")),
        pd.DataFrame(TEXT),
        pl.DataFrame(FLOATS).cast(pl.Float32),
        pl.DataFrame(TEXT).cast(pl.Decimal(10, 3)),
        pl.LazyFrame(FLOATS),
        {"x": pa.array(FLOATS["x"]), "y": pa.chunked_array([TEXT["y"]])},
        pa.table({name: pa.array(cells, pa.float32()).dictionary_encode() for name, cells in FLOATS.items()}),
        pd.DataFrame(FLOATS).astype(pd.SparseDtype("f4", 0.0)),
    ],
)
def test_every_kind_of_table_gives_the_decimals_typed(table):
    sample = rd.Sample.from_table(table, mean="zero")
    assert sample.matrix() == EXACT
    assert pickle.loads(pickle.dumps(sample)).matrix() == EXACT


@pytest.mark.parametrize(
    "convert",
    [list, np.array, lambda rows: np.array(rows, "f4", order="F"), sympy.Matrix, lambda rows: list(np.array(rows))],
)
def test_every_kind_of_matrix(convert):
    sample = rd.Sample.from_matrix(convert(list(FLOATS.values())), variables=["x", "y"])
    assert sample.matrix() == EXACT and sample.matrix(["y"]) == EXACT[1, :]
    assert pickle.loads(pickle.dumps(sample)).matrix() == EXACT


@pytest.mark.parametrize("seed", range(40))
def test_the_covariance_is_that_of_the_definition(seed):
    rng = random.Random(seed)
    kinds = [
        lambda: rng.randint(-9, 9),
        lambda: rng.choice([-1, 1]) * (2**63 - rng.randrange(3)),
        lambda: rng.randrange(10**17, 10**18),
        lambda: round(rng.gauss(0, 50), 2),
        lambda: rng.gauss(0, 1),
        lambda: rng.gauss(0, 1) * 10.0 ** rng.randint(-40, 40),
        lambda: Fraction(rng.randint(-9, 9), rng.randint(1, 30)),
        lambda: f"{rng.getrandbits(90)}e-20",
        lambda: f"{rng.gauss(0, 1):.18e}",
    ]
    n = rng.randint(1, 12)
    table = {k: [kind() for _ in range(n)] for k, kind in enumerate(rng.choices(kinds, k=3))}
    exact = sympy.Matrix([[sympy.Rational(str(x)) for x in cells] for cells in table.values()])
    known = {0: 0.5, 1: "1/3", 2: -7}
    centres = {"zero": sympy.zeros(3, 1), "estimate": exact * sympy.ones(n, 1) / n}
    for mean in "zero", "estimate", known:
        centre = centres[mean] if mean != known else sympy.Matrix([sympy.Rational(str(x)) for x in known.values()])
        centred = exact - centre * sympy.ones(1, n)
        sample = rd.Sample.from_table(table, mean)
        for chosen in [2], [0, 2], [0, 1, 2], [1, 0]:
            assert sample.covariance(chosen) == centred[chosen, :] * centred[chosen, :].T / n
            assert sample.matrix(chosen) == centred[chosen, :]


def test_large_integers_beside_a_blank_do_not_pass_through_floats():
    values = [2**60 + 1, None, 1]
    for frame in (
        pd.DataFrame({"x": pd.array(values, "Int64")}),
        pl.DataFrame({"x": values}),
        {"x": pd.Categorical(values)},
        {"x": pa.array(values)},
        {"x": pl.Series(values, dtype=pl.Int128)},
    ):
        assert list(rd.Sample.from_table(frame, "zero", drop_incomplete=True).matrix()) == [2**60 + 1, 1]


def test_a_sample_does_not_change_with_its_source():
    array, frame, lists = np.array([[1 / 3, 2]]), pd.DataFrame({"x": [1.0, 2]}), {"x": [1, 2]}
    samples = rd.Sample.from_matrix(array, ["x"]), *(rd.Sample.from_table(table, "zero") for table in (frame, lists))
    array[0, 1] = frame.loc[1, "x"] = lists["x"][1] = 9
    assert [sample.matrix()[1] for sample in samples] == [2, 2, 2]


def test_a_sample_does_not_change_with_the_array_behind_a_frame():
    array = np.array([1 / 3, 2])
    frames = pl.DataFrame({"x": array}), pl.LazyFrame({"x": array}), pd.DataFrame({"x": array}, copy=False)
    samples = [rd.Sample.from_table(frame, "zero") for frame in frames]
    array[1] = 9
    assert [sample.matrix()[1] for sample in samples] == [2, 2, 2]


@pytest.mark.parametrize(
    "hold",
    [
        *(pd.Series, pd.Index, pd.Categorical, pd.array, pl.Series, partial(array, "f"), pd.arrays.SparseArray),
        lambda values: pd.Series(values).astype(pd.SparseDtype("f4", 0.0)),
        pa.array,
        lambda values: pa.array(values).dictionary_encode(),
        lambda values: pa.chunked_array([pa.array(values).dictionary_encode()]),
        lambda values: pd.Series(pd.arrays.ArrowExtensionArray(pa.array(values).dictionary_encode())),
    ],
)
def test_a_float32_is_never_widened(hold):
    values, tenth = hold(np.array([0.1], "f4")), sympy.Rational(1, 10)
    assert rd.Sample.from_table({"x": values}, "zero").matrix()[0] == tenth
    assert rd.Sample.from_matrix([values, [1]], ["x", "y"]).matrix()[0] == tenth
    assert (
        rd.Sample.from_table(pd.DataFrame({"x": np.array([0.1], "f4")}).astype("category"), "zero").matrix()[0] == tenth
    )
    assert rd.Sample.from_table({"x": [0]}, pd.Series({"x": -0.1}, dtype="f4")).matrix()[0] == tenth


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_the_columns_of_a_covariance_frame_keep_their_own_types(frame):
    given = frame({"x": [2**60 + 1, 0], "y": np.array([0, 0.1], "f4")})
    assert rd.Sample.from_covariance(given, 5, divisor="n").covariance() == sympy.diag(2**60 + 1, sympy.Rational(1, 10))


def test_print_options_change_no_number():
    table = {"x": [np.float64(1 / 3), 1], "y": np.array([1 / 3, 1], "f4"), "z": [np.float32(1 / 3), Fraction(1)]}
    expected = [sympy.Rational(x) for x in ("0.3333333333333333", "0.33333334", "0.33333334")]
    with np.printoptions(legacy="1.13"):
        assert list(rd.Sample.from_table(table, "zero").matrix()[:, 0]) == expected


def test_unused_columns_may_hold_anything_and_used_ones_are_read_once(monkeypatch):
    reads, read = [], observations.read_columns
    monkeypatch.setattr(observations, "read_columns", lambda *given: reads.extend(given[1]) or read(*given))
    frame = pd.DataFrame(
        {"x": [1, 2, 4], "y": [1, 0, 5], "z": [3, 1, 1], "a": [object(), None, "1e99999999999"], "b": 0}
    )
    sample = rd.Sample.from_table(frame.set_axis(["x", "y", "z", "junk", "junk"], axis=1))
    for text in "x -> y; x -> z", "x -> y", "y -> x", "x -> z":
        assert rd.mle(rd.RDAG.parse(text), sample).exists
    assert reads == [0, 1, 2]
    others = pl.DataFrame({"x": [1, 2], "a": [{"b": 1}, None], "c": [[1], []], "d": [True, None]})
    assert list(rd.Sample.from_table(others, "zero").matrix(["x"])) == [1, 2]


@pytest.mark.parametrize("blank", [None, float("nan"), "", " NA", pd.NA, Decimal("NaN"), sympy.nan])
def test_a_missing_value_is_an_error_unless_rows_may_be_dropped(blank):
    table = {"x": [1, 2, 4, 8], "y": [1, blank, 0, 5], "z": [blank, 1, 1, 2]}
    with pytest.raises(rd.DataError, match=r"row 2, column 'y'.*missing"):
        rd.mle(MODEL, rd.Sample.from_table(table))
    sample = rd.Sample.from_table(table, drop_incomplete=True)
    assert sample.matrix().cols == 2
    fit, complete = rd.mle(MODEL, sample), rd.mle(MODEL, rd.Sample.from_table({"x": [1, 4, 8], "y": [1, 0, 5]}))
    assert (fit.n, fit.coefficients, fit.variances) == (3, complete.coefficients, complete.variances)
    assert "1 incomplete" in repr(fit) and sample.matrix(["x"]).cols == 4


def test_masked_cells_are_missing():
    with pytest.raises(rd.DataError, match="observation 2, variable 'x'"):
        rd.Sample.from_matrix(np.ma.array([[1.0, 2.0]], mask=[[0, 1]]), ["x"]).matrix()


@pytest.mark.parametrize("bad", ["1,5", "x", float("inf"), True, [1], sympy.pi, np.datetime64("2020"), "1\0"])
def test_an_unreadable_cell_is_named_even_if_rows_may_be_dropped(bad):
    sample = rd.Sample.from_table({"x": [1, None], "y": [1, bad]}, drop_incomplete=True)
    with pytest.raises(rd.DataError, match="row 2, column 'y'"):
        rd.mle(MODEL, sample)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: np.ones((2, 3)), "from_table.*from_matrix"),
        (lambda: rd.Sample(np.ones((2, 3))), "from_table.*from_matrix"),
        (lambda: rd.Sample.from_table(np.ones((2, 3))), "from_table.*from_matrix"),
        (lambda: rd.Sample.from_matrix(pd.DataFrame(FLOATS), ["x", "y", "z"]), "from_table"),
        (lambda: rd.Sample.from_matrix([[1], [2]]), "variables"),
        (lambda: rd.Sample.from_matrix([1, 2], ["x", "y"]), "list of rows"),
        (lambda: rd.Sample.from_matrix(np.ones((3, 2)), ["x", "y"]), "3 rows"),
        (lambda: rd.Sample.from_matrix(np.ones((2, 0)), ["x", "y"]), "one observation"),
        (lambda: rd.Sample.from_matrix([[1], [2]], range(10**15)), "more than 2"),
        (lambda: rd.Sample.from_matrix([[1], [2]], [1, "1"]), "twice"),
        (lambda: rd.Sample.from_table({}), "one variable"),
        (lambda: rd.Sample.from_table({"x": [1], "y": [1, 2]}), "'y' has 2 values"),
        (lambda: rd.Sample.from_table({"x": "12", "y": "34"}), "list of values"),
        (lambda: rd.Sample.from_table(pd.DataFrame(FLOATS).to_dict()), "list of values"),
        (lambda: rd.Sample.from_table({"x": pd.Series([1, 2]), "y": pd.Series([1, 2], [1, 0])}), "indexes"),
        (lambda: rd.Sample.from_table({"x": [1], "Y": [1]}), "no variable 'y'"),
        (lambda: rd.Sample.from_table(pd.DataFrame([[1, 1, 2]], columns=list("xyy"))), "more than one"),
        (lambda: rd.Sample(np.ones((2, 3)), variables=["x", "y"]), "from_table.*from_matrix"),
        (lambda: rd.Sample.from_table(pd.DataFrame({"x": [1], "y": [True]})), "truth value"),
        (lambda: rd.Sample.from_table({"x": [1], "y": np.array([None], StringDType(na_object=None))}), "missing"),
        (lambda: rd.Sample.from_table(TEXT, mean="none"), "mean must be"),
        (lambda: rd.Sample.from_table(TEXT, mean={"x": 1}), "no value for 'y'"),
        (lambda: rd.Sample.from_table({"x": [1, None], "y": [None, 1]}, drop_incomplete=True), "every observation"),
        (lambda: rd.Sample.from_table({"x": ["1e-99999"] + [1] * 20_000, "y": [1] * 20_001}), "limit"),
    ],
)
def test_bad_data_are_refused_with_the_cause(build, message):
    with pytest.raises(rd.RdagError, match=message):
        rd.mle(MODEL, build())


def test_a_covariance_matrix_gives_the_fit_of_its_data():
    sample = rd.Sample.from_table(TEXT)
    fit = rd.mle(MODEL, sample)
    for divisor, factor in ("n", 1), ("n-1", sympy.Rational(3, 2)), (1, 3):
        given = rd.Sample.from_covariance(sample.covariance() * factor, 3, divisor=divisor, variables=["x", "y"])
        other = rd.mle(MODEL, pickle.loads(pickle.dumps(given)))
        assert (other.coefficients, other.variances, other.aic) == (fit.coefficients, fit.variances, fit.aic)
    framed = rd.mle(MODEL, rd.Sample.from_covariance(pd.DataFrame(FLOATS).cov(), 3, divisor="n-1"))
    assert float(framed.variances["y"]) == pytest.approx(float(fit.variances["y"]))


@pytest.mark.parametrize(
    ("matrix", "n", "divisor", "message"),
    [
        ([[1, 0], [0, 1]], 5, None, "divisor"),
        ([[1, 0], [0, 1]], 0, "n", "n must be"),
        ([[1, 0], [0, 1]], 10**100, "n", "limit"),
        ([[1, 0], [0, 1]], 2, "n", "rank 2"),
        ([[1, 2], [2, 1]], 5, "n", "semidefinite"),
        ([[0, 1], [1, 0]], 5, "n", "semidefinite"),
        ([[1, sympy.sqrt(2)], [sympy.sqrt(2), 1]], 5, "n", "semidefinite"),
        ([[0, sympy.I], [-sympy.I, 1]], 5, "n", "semidefinite"),
        ([[1, 0.1], [0, 1]], 5, "n", "symmetric"),
        ([[1, None], [0, 1]], 5, "n", "row x, column y"),
        ([[1, 0]], 5, "n", "square"),
    ],
)
def test_what_is_no_sample_covariance_is_refused(matrix, n, divisor, message):
    with pytest.raises(rd.RdagError, match=message):
        rd.mle(MODEL, rd.Sample.from_covariance(matrix, n, divisor=divisor, variables=["x", "y"]))


@pytest.mark.parametrize("code", [-999, -999.0, "-999.00", "Refused"])
@pytest.mark.parametrize("hold", [list, np.array, pd.Series])
def test_codes_for_a_missing_value(code, hold):
    table = {"x": [1, 2, 3, 4, 5], "y": hold([2, code, 5, 4, 9])}
    sample = rd.Sample.from_table(table, drop_incomplete=True, missing=["-999", "refused"])
    assert rd.mle(MODEL, sample).coefficients["slope"] == sympy.Rational(52, 35)
    with pytest.raises(rd.DataError, match="row 2, column 'y': the value is missing"):
        rd.mle(MODEL, rd.Sample.from_table(table, missing=[-999, "REFUSED"]))


def test_a_number_next_to_a_code_is_kept():
    sample = rd.Sample.from_matrix(np.array([[-999, -999.0000000000001]]), ["x"], missing=[-999], drop_incomplete=True)
    assert list(sample.matrix()) == [sympy.Rational("-999.0000000000001")]


def test_samples_are_equal_if_their_numbers_and_their_means_are():
    sample = rd.Sample.from_table(TEXT)
    assert sample == rd.Sample.from_table(pd.DataFrame(FLOATS)) == pickle.loads(pickle.dumps(sample))
    assert hash(sample) == hash(rd.Sample.from_table(FLOATS))
    given = [rd.Sample.from_covariance([[x]], 3, divisor="n", variables=["x"]) for x in (0.5, "1/2", 1)]
    assert given[0] == given[1] != given[2]
    assert sample not in [rd.Sample.from_table(TEXT, "zero"), rd.Sample.from_table(TEXT | {"y": [7, 0, 0]}), *given]
    with pytest.raises(rd.NotApplicableError):
        bool(sample)


def test_a_frame_of_correlations_without_row_labels_is_refused():
    data = dict(zip("xyz", np.random.default_rng(0).standard_normal((3, 9)), strict=True))
    for frame in pl.DataFrame(data).corr(), pd.DataFrame(data).cov().reset_index(drop=True):
        with pytest.raises(rd.DataError, match="from_covariance"):
            rd.Sample.from_table(frame)
        assert rd.Sample.from_table({name: frame[name] for name in "xyz"}).n == 3
