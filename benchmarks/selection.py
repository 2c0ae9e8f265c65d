"""How often each selector picks the true next turn out of ten, on dialogues it has not seen.

    python benchmarks/selection.py BOT CORPUS...

The cases are the first 3,000 replies of each corpus's test part. The nine wrong replies are
drawn at random from other dialogues of that part.
"""

import sys
from pathlib import Path

from scipy.stats import binomtest

import ensemble
from ensemble.evaluation.next_turn import next_turn_cases
from ensemble.storage.corpus import read_corpus
from ensemble.training.splits import split

CASES = 3_000
SELECTORS = ("cosine", "cosine-context", "nrs")


def main(bot: str, *corpora: str) -> None:
    bots = {name: ensemble.load(bot, selector=name, only=[]) for name in SELECTORS}
    for corpus in map(Path, corpora):
        tests = list(next_turn_cases(split(read_corpus(corpus)).test, CASES))
        for name, each in bots.items():
            # In batches now, so that each case finds its vectors remembered.
            each.resources.encoder().encode(sorted({texts[0] for _, texts in tests}, key=len))
            scores = (each.score(history, texts) for history, texts in tests)
            result = binomtest(sum(gold > max(rest) for gold, *rest in scores), len(tests))
            low, high = result.proportion_ci()  # Clopper-Pearson, 95%
            print(f"{corpus.name:30}{name:16}{result.statistic:.1%} ({low:.1%} to {high:.1%})")


if __name__ == "__main__":
    main(*sys.argv[1:])
