import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from ensemble.evaluation.chance import clopper_pearson, effective_cases, mcnemar

counts = st.tuples(st.integers(0, 300), st.integers(0, 300)).filter(any)


@given(counts)
def test_whole_counts_agree_with_the_binomial_test(pair):
    expected = binomtest(pair[0], sum(pair))
    assert clopper_pearson(pair[0], sum(pair)) == pytest.approx(expected.proportion_ci(), abs=1e-8)
    assert mcnemar(*pair) == pytest.approx(expected.pvalue)


def test_part_of_a_case_falls_between_whole_ones():
    for ends in zip(*(clopper_pearson(right, 10) for right in (3, 3.5, 4)), strict=True):
        assert list(ends) == sorted(set(ends))


def test_no_difference_is_no_evidence():
    assert mcnemar(0, 0) == 1


def test_a_small_file_limits_what_a_mean_is_worth():
    assert effective_cases([100, 100]) == pytest.approx(200)
    assert effective_cases([10, 10_000]) == pytest.approx(40, abs=0.1)
