import pytest

from ensemble.evaluation.acts import Confusion


def test_macro_f1_is_over_the_acts_that_the_labels_have():
    found = Confusion(
        {
            ("statement", "statement"): 6,
            ("statement", "suggestion"): 2,
            ("question", "statement"): 1,
            ("question", "question"): 1,
        }
    )
    assert found.accuracy == 0.7
    assert found.scores["question"] == pytest.approx((2, 1, 0.5, 2 / 3))
    assert found.macro_f1 == pytest.approx((0.8 + 2 / 3) / 2)
