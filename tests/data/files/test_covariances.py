import numpy as np
import pandas as pd
import pytest
import sympy

import rdag_exact as rd

MATRIX = [[4, 3, 1], [3, 9, 1.5], [1, 1.5, 1]]
FRAME = pd.DataFrame(MATRIX, index=list("xyz"), columns=list("xyz"))
FILES = {
    "write.csv": '"","x","y","z"\n"x",4,3,1\n"y",3,9,1.5\n"z",1,1.5,1\n',
    "write.csv2": '"";"x";"y";"z"\n"x";4;3;1\n"y";3;9;1,5\n"z";1;1,5;1\n',
    "write.table": '"x" "y" "z"\n"x" 4 3 1\n"y" 3 9 1.5\n"z" 1 1.5 1\n',
    "printed": FRAME.to_string(),
    "no row names": FRAME.to_csv(index=False),
    "numbered rows": FRAME.reset_index(drop=True).to_csv(),
    "named corner": "Covariances of the scores\n\n" + FRAME.to_csv(index_label="variable"),
    "rows in another order": FRAME.loc[list("zxy")].to_csv(sep="\t"),
    "lower, with NA": ",x,y,z\nx,4,NA,NA\ny,3,9,NA\nz,1,1.5,1\n",
    "upper": ",x,y,z\nx,4,3,1\ny,,9,1.5\nz,,,1\n",
    "Tetrad": "/covariance\n50\nx\ty\tz\t\n4.0\t\n3.0\t9.0\t\n1.0\t1.5\t1.0\t\n",
    "savetxt": "# x y z\n4.0e0 3.0e0 1.0e0\n3.0e0 9.0e0 1.5e0\n1.0e0 1.5e0 1.0e0\n",
    "SPSS": "ROWTYPE_,VARNAME_,x,y,z\nMEAN, ,1,2,3\nSTDDEV, ,2,3,1\nN,x,50,50,50\nN,y,50,50,50\nN,z,50,50,50\n"
    "CORR,x,1,.5,.5\nCORR,y,.5,1,.5\nCORR,z,.5,.5,1\n",
    "SAS": "_TYPE_;_NAME_;x;y;z\nCOV;x;4;3;1\nCOV;y;3;9;1,5\nCOV;z;1;1,5;1\nMEAN;;0;0;0\nSTD;;2;3;1\nN;;50;50;50\n",
    "Stata": ". correlate x y z, covariance\n(obs=50)\n\n   |  x  y  z\n---+---------\n x |  4\n y |  3  9\n"
    " z |  1  1.5  1\n",
    "Markdown": "| | x | y | z |\n|:--|--:|--:|--:|\n| x | 4 | 3 | 1 |\n| y | 3 | 9 | 1.5 |\n| z | 1 | 1.5 | 1 |\n",
    "SPSS's output": ",,x,y,z\n"
    + "".join(
        f"{name},Pearson Correlation,{correlations}\n,Covariance,{covariances}\n,N,50,50,50\n"
        for name, correlations, covariances in zip(
            "xyz", ["1,.5,.5", ".5,1,.5", ".5,.5,1"], ["4,3,1", "3,9,1.5", "1,1.5,1"], strict=True
        )
    ),
    "a paper's table": ",x,y,z\nx,1\ny,.50**,1\nz,.50*,.50,1\nM,3.1,2,5\nSD,2,3,1\n",
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "matrix.csv"


@pytest.mark.parametrize("name", FILES)
def test_a_matrix_is_read_as_a_matrix_and_never_as_observations(path, name):
    path.write_text(FILES[name])
    sample = rd.read_covariance(path, None if "50" in FILES[name].replace(".50", "") else 50, divisor="n")
    assert (sample.n, sample.variables) == (50, ("x", "y", "z"))
    assert sample.covariance() == sympy.Matrix(MATRIX).applyfunc(sympy.Rational)
    with pytest.raises(rd.DataError, match="read_covariance"):
        rd.read_sample(path, drop_incomplete=True)


def test_a_matrix_without_row_names_is_known_with_a_border_or_in_groups(path):
    data = pd.DataFrame(np.random.default_rng(0).standard_normal((20, 3)), columns=list("xyz"))
    for table in [
        pd.concat([data.cov(), data.agg(["mean", "count"])]),
        data.corr().round(2).assign(n=20),
        data.cov().where(np.tri(3, dtype=bool), 0),
        data.groupby(data.index % 2).cov(),
    ]:
        table.to_csv(path, index=False)
        with pytest.raises(rd.DataError, match="read_covariance"):
            rd.read_sample(path)


def test_variances_beside_correlations_are_not_dropped(path):
    path.write_text(",x,y\nx,1,.5\ny,.5,1\nVariance,4,9\n")
    with pytest.raises(rd.DataError, match="only standard deviations"):
        rd.read_covariance(path, 9, divisor="n")


@pytest.mark.parametrize(("size", "suffix"), [(2, "csv"), (5, "xlsx"), (120, "csv")])
def test_what_pandas_saves_of_numbered_columns(tmp_path, size, suffix):
    frame, path = pd.DataFrame(np.random.default_rng(0).standard_normal((9, size))).corr(), tmp_path / f"r.{suffix}"
    (frame.to_csv if suffix == "csv" else frame.to_excel)(path)
    chain = rd.RDAG(range(size), [(k, k + 1) for k in range(size - 1)])
    assert float(rd.mle(chain, rd.read_covariance(path, 9, divisor="n-1")).coefficients[0, 1]) == pytest.approx(
        frame[0][1]
    )
    with pytest.raises(rd.DataError, match="read_covariance"):
        rd.read_sample(path)


@pytest.mark.parametrize(
    "content",
    [
        "x,y\n1,2\n3,4\n",
        "x,y\n1,2\n2,4\n",
        "x,y\n1,5\n5,1\n",
        "x,y\n2,1\n1,2\n0,1\n",
        "winner,x,y\nx,3,1\ny,0,2\nx,4,2\n",
        "x,y\n7,9\n1,2\n2,1\n1,2\n",
        "x,lag\n10.55,8.12345\n8.12345,12.67\n12.67,9.5\n",
    ],
)
def test_observations_are_not_taken_for_a_matrix(path, content):
    path.write_text(content)
    assert rd.read_sample(path).n == content.count("\n") - 1


@pytest.mark.parametrize(
    "content", [",x,y,z\nx,1,.5,\ny,.5,1,\nz,,,\n", ",M,SD,x,y\nx,3,2,1,.5\ny,4,1,.5,1\n", "y,x,\n.5,1,x\n1,.5,y\n"]
)
def test_a_matrix_with_gaps_or_other_columns_is_no_table_either(path, content):
    path.write_text(content)
    with pytest.raises(rd.DataError, match="covariance or correlation"):
        rd.read_sample(path, drop_incomplete=True)


def test_a_symmetric_table_of_observations_can_be_kept(path):
    path.write_text("x,y\n1,0\n0,1\n")
    assert rd.read_sample(path, "zero", keep_totals=True).matrix() == sympy.eye(2)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (FILES["upper"], {}, "does not give n"),
        (FILES["Tetrad"], {"n": 40}, "as 50, not 40"),
        (FILES["Tetrad"], {"divisor": None}, "divisor="),
        (FILES["SPSS"].replace("N,y,50", "N,y,48"), {}, "as 48, 50: state it"),
        ("x,y\n1,2\n3,4\n5,6\n", {"n": 9}, "does not hold one square"),
        ("4 3\n3 9\n", {"n": 9}, "names="),
        ("x,y\n4,3\n2,9\n", {"n": 9}, "not symmetric in row x, column y"),
        ("x,y\n4,3x\n3,9\n", {"n": 9}, "'3x' is not"),
    ],
)
def test_refusals(path, content, options, message):
    path.write_text(content)
    with pytest.raises(rd.RdagError, match=message):
        rd.read_covariance(path, **{"divisor": "n", **options})


def test_the_command_reads_a_matrix(rdag, tmp_path, path):
    (model := tmp_path / "model.rdag").write_text("a: x -> y")
    path.write_text("4\n3 9\n")
    status, output, _ = rdag("mle", model, path, "--covariance", "--n", 9, "--divisor", "n-1", "--names", "x,y")
    assert (status, "3/4" in output) == (0, True)
    assert "--n has no meaning without --covariance" in rdag("mle", model, path, "--n", 9)[2]


@pytest.mark.parametrize(
    "content",
    [
        FRAME.to_string(line_width=12),
        "  x y\nx 4\ny 3 9\nz 1 1.5\n  z\nx\ny\nz 1\n",
        "  x y\nx 4\ny 3 9\nz 1 1.5\n\n  z\nz 1\n",
    ],
)
def test_a_matrix_printed_in_blocks(path, content):
    path.write_text(content)
    assert rd.read_covariance(path, 9, divisor="n").covariance() == sympy.Matrix(MATRIX).applyfunc(sympy.Rational)


def test_r_prints_each_column_with_its_own_decimals(path):
    path.write_text("  x y\nx 812.3457 3.141593\ny 3.1416 1.000000\n")
    assert rd.read_covariance(path, 9, divisor="n").covariance()[1, 0] == sympy.Rational("3.141593")
    path.write_text("  x y\nx 1 .52\ny .5 1\n")
    with pytest.raises(rd.DataError, match="not symmetric"):
        rd.read_covariance(path, 9, divisor="n")


def test_deviations_under_an_unknown_label_are_not_dropped(path):
    path.write_text(",x,y\nx,1,.5\ny,.5,1\nStreuung,2,3\n")
    with pytest.raises(rd.DataError, match="labelled 'Streuung'"):
        rd.read_covariance(path, 9, divisor="n")


@pytest.mark.parametrize(
    "content",
    [
        "DA NI=3 NO=40\nLA\nx y z\nCM\n4\n3 9\n1 1.5 1\n",
        "x y z\n2 3 1\n1\n.5 1\n.5 .5 1\n",
        ",M,SD,x,y,z\nx,5,2,1\ny,4,3,.5,1\nz,6,1,.5,.5,1\n",
        "x y z\n1 .52 .31\n.52 1 .44\n.31 .45 1\n",
        "x,y,z\n10,20,30\n2,3,4\n1,.52,.31\n.52,1,.44\n.31,.44,1\n",
    ],
)
def test_a_matrix_as_typed_is_no_table(path, content):
    path.write_text(content)
    with pytest.raises(rd.DataError, match="read_covariance"):
        rd.read_sample(path, drop_incomplete=True)
