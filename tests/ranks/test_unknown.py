import json
import operator
import pickle
from itertools import combinations, product

import pytest

import rdag_exact as rd

TWO_MAXIMA = "A: 1, 4; B: 2, 3; a: 4 -> 1, 3 -> 2"


@pytest.mark.parametrize("relation", [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge])
def test_a_comparison_answers_exactly_where_all_possible_values_agree(relation):
    values = [(rd.UnknownThreshold(a, b), range(a, b + 1)) for a, b in combinations(range(1, 6), 2)]
    values += [(a, [a]) for a in range(7)]
    for (x, xs), (y, ys) in product(values, repeat=2):
        answers = {relation(x, x)} if x is y and relation in (operator.eq, operator.ne) else None
        answers = answers or {relation(a, b) for a in xs for b in ys}
        if len(answers) == 1:
            assert {relation(x, y)} == answers
        else:
            with pytest.raises(rd.UndecidedError):
                relation(x, y)


@pytest.mark.parametrize("use", [bool, int, range, lambda u: u in {2, 3}])
def test_an_unknown_threshold_passes_for_no_number(use):
    with pytest.raises(rd.UndecidedError):
        use(rd.UnknownThreshold(2, 3))


def test_json_has_null_beside_the_bounds():
    record = json.loads(json.dumps(rd.thresholds(rd.RDAG.parse(TWO_MAXIMA), "estimate").to_dict()))
    assert [record[f"uniqueness{end}"] for end in ("", "_lower_bound", "_upper_bound")] == [None, 2, 3]


@pytest.mark.parametrize(
    "ask",
    [
        rd.thresholds,
        lambda model: rd.thresholds(model).by_colour["A"],
        lambda model: rd.generic_rank(model, "A", 1),
    ],
)
def test_results_are_equal_for_equal_questions_and_have_no_truth(ask):
    result = ask(rd.RDAG.parse(TWO_MAXIMA))
    again = pickle.loads(pickle.dumps(ask(rd.RDAG.parse(TWO_MAXIMA))))
    assert result == again and hash(result) == hash(again)
    assert result != ask(rd.RDAG.parse(TWO_MAXIMA + "; 5"))
    assert json.loads(json.dumps(result.to_dict()))["proved"]
    with pytest.raises(rd.NotApplicableError):
        bool(result)


def test_a_result_that_stands_for_a_number_equals_it():
    assert rd.subspace_bound(rd.example("commutator"), "child", 1) == 4
    assert 2 != rd.generic_completion_rank(rd.RCON.parse("1 -- 2 -- 3 -- 4 -- 1")) == 3


def test_verdicts_on_different_questions_are_never_equal():
    model, other = rd.example("0.1"), rd.RDAG.parse(TWO_MAXIMA)
    assert rd.is_group(model) == rd.is_group(model) == True  # noqa: E712
    assert rd.is_group(model) != rd.is_compatible(other)
    with pytest.raises(rd.NotApplicableError, match="different questions"):
        _ = rd.is_group(model) == rd.is_compatible(model)
