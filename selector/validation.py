"""Measuring and calibrating a scorer on examples that it has not learned from."""

from collections.abc import Callable, Iterable, Sequence
from random import Random
from statistics import fmean
from typing import NamedTuple, TypeVar

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, softplus

from ensemble.training.examples import WRONG, Example
from ensemble.training.talks import Talk

from .scorer import Contest, Scorer

Grouped = TypeVar("Grouped", Example, Talk)
_OUT_OF = 10
_ENOUGH_JUDGED = 4  # candidates; a case with so many is left as it was judged


class Trial(NamedTuple):
    contest: Contest
    right: list[bool]


def by_group(items: Iterable[Grouped]) -> list[list[Grouped]]:
    groups: dict[str, list[Grouped]] = {}
    for each in items:
        groups.setdefault(each.group, []).append(each)
    return list(groups.values())


def trials(examples: Sequence[Example], most: int) -> list[Trial]:
    """Each reply among its own rivals, topped up to ten with the replies of other examples."""
    random, made = Random(0), []
    golds = list(dict.fromkeys(each.gold for each in examples))
    for each in random.sample(examples, min(most, len(examples))):
        right = dict.fromkeys(each.candidates, False) | {each.gold: True}
        right |= {text: grade > WRONG for text, grade in (each.grades or {}).items()}
        if len(each.grades or ()) < _ENOUGH_JUDGED:
            for text in random.sample(golds, min(_OUT_OF, len(golds))):
                if len(right) < _OUT_OF:
                    right.setdefault(text, False)
        made.append(Trial(Contest(each.history, list(right)), list(right.values())))
    return made


def accuracy(scorer: Scorer, given: Sequence[Trial]) -> float:
    """In percent."""
    rows = scorer.scores([trial.contest for trial in given])
    return 100 * fmean(t.right[int(row.argmax())] for t, row in zip(given, rows, strict=True))


def calibration(
    score: Callable[[Sequence[Contest]], Sequence[Tensor]], given: Sequence[Trial], even: bool
) -> Tensor:
    """Platt's slope and intercept. If `even`, right replies weigh as much as the wrong ones."""
    scores = torch.cat(list(score([trial.contest for trial in given]))).cpu()
    right = torch.tensor([each for trial in given for each in trial.right])
    alike = torch.where(right, right.sum(), (~right).sum())
    # Platt's targets, short of 0 and 1, keep the slope finite on a few easy cases.
    targets = torch.where(right, alike + 1, 1) / (alike + 2)
    weights = len(right) / alike if even else None
    free = torch.zeros(2, requires_grad=True)
    optimizer = torch.optim.LBFGS([free], max_iter=50, line_search_fn="strong_wolfe")

    def line() -> Tensor:
        return torch.stack([softplus(free[0]) + 0.01, free[1]])  # never reverses the ranking

    def cost() -> Tensor:
        optimizer.zero_grad()
        slope, intercept = line()
        value = binary_cross_entropy_with_logits(slope * scores + intercept, targets, weights)
        value.backward()
        return value

    optimizer.step(cost)
    return line().detach()
