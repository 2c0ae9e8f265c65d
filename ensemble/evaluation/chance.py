"""Exact binomial statistics. A tie earns part of a case, so counts need not be whole."""

from collections.abc import Sequence

from scipy.special import betainc, betaincinv

ALPHA = 0.05


def clopper_pearson(right: float, cases: float) -> tuple[float, float]:
    """The 95% interval of an accuracy."""
    wrong = cases - right
    low = betaincinv(right, wrong + 1, ALPHA / 2) if right > 0 else 0
    high = betaincinv(right + 1, wrong, 1 - ALPHA / 2) if wrong > 0 else 1
    return float(low), float(high)


def mcnemar(wins: float, losses: float) -> float:
    """The two-sided p-value of the exact paired test, from the cases that only one side got."""
    fewer, more = sorted((wins, losses))
    return min(1.0, 2 * float(betainc(more, fewer + 1, 0.5))) if more > 0 else 1.0


def effective_cases(sizes: Sequence[float]) -> float:
    """The size of one sample whose accuracy is as certain as the plain mean of these samples'."""
    return len(sizes) ** 2 / sum(1 / size for size in sizes)
