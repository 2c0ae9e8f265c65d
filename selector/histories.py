"""Examples whose histories are not gold (Algorithm 2)."""

from collections.abc import Iterator, Sequence

from ensemble.training.examples import Example
from ensemble.training.talks import Talk

from .scorer import Contest, Scorer


def after_own_replies(talk: Talk) -> Iterator[Example]:
    """The conversation phase: each agent's reply against the gold one, after its own replies."""
    for agent in range(len(talk.steps[0].replies)):
        history: list[str] = []
        for query, gold, replies in talk.steps:
            if reply := replies[agent]:
                yield Example([*history, query], gold, [reply], talk.group)
            history += [query, reply or gold]


def after_picks(scorer: Scorer, talks: Sequence[Talk], picking: Sequence[bool]) -> list[Example]:
    """Scheduled sampling: where `picking`, the history is of the scorer's picks, and else gold."""
    histories: list[list[str]] = [[] for _ in talks]
    examples = []
    for turn in range(max((len(talk.steps) for talk in talks), default=0)):
        contests = {}
        for n, (steps, group) in enumerate(talks):
            if turn < len(steps):
                query, gold, replies = steps[turn]
                texts = list(dict.fromkeys(filter(None, replies)))
                examples.append(example := Example([*histories[n], query], gold, texts, group))
                histories[n] += [query, gold]
                if picking[n] and texts and turn + 1 < len(steps):
                    contests[n] = Contest(example.history, texts)
        for n, scores in zip(contests, scorer.scores(list(contests.values())), strict=True):
            histories[n][-1] = contests[n].texts[int(scores.argmax())]
    return examples
