"""Whether speech acts would help the selector.

    python benchmarks/acts_in_selection.py BOT DIALOGUES [CASES...]

From DIALOGUES' training part, it learns how much likelier each act is to open a reply after each
act that ends a query. That log ratio, times a weight, is added to the selector's log odds. The
measures are the true next turn of ten in the test part, and each file of judged CASES.
"""

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.special import logit

import ensemble
from ensemble.dialogue import ACTS
from ensemble.evaluation.judged import usable
from ensemble.evaluation.next_turn import first_replies, next_turn_cases
from ensemble.storage.cases import read_cases
from ensemble.storage.corpus import read_corpus
from ensemble.text import sentences
from ensemble.training.splits import split

WEIGHTS = (0, 0.5, 1, 2)


def acts(bot: ensemble.Bot, texts: Sequence[str], place: int) -> list[int]:
    """Each text is tagged alone, so that a reply's act does not depend on what it follows."""
    tagged = bot.acts([[sentences(text) or [text]] for text in texts])
    return [ACTS.index(comment[place].act) for (comment,) in tagged]


def main(name: str, dialogues: str, *files: str) -> None:
    bot = ensemble.load(name, only=[])
    parts = split(read_corpus(Path(dialogues)))
    _, histories, replies = zip(*first_replies(parts.train, 2_000), strict=True)
    counts = np.ones((len(ACTS), len(ACTS)))
    np.add.at(counts, (acts(bot, [each[-1] for each in histories], -1), acts(bot, replies, 0)), 1)
    ratios = np.log(counts * counts.sum() / np.outer(counts.sum(axis=1), counts.sum(axis=0)))

    tens = next_turn_cases(parts.test, 1_000)
    tests = {"next turn": [(history, texts, [True] + [False] * 9) for history, texts in tens]}
    for file in map(Path, files):
        tests[file.name] = [
            (c.context, [e.text for e in c.candidates], [e.good for e in c.candidates])
            for c in usable(read_cases(file))[0]
        ]
    print("weights:", *WEIGHTS)
    for test, cases in tests.items():
        offered = list({text: 0 for _, texts, _ in cases for text in texts})
        opening = dict(zip(offered, acts(bot, offered, 0), strict=True))
        endings = acts(bot, [history[-1] for history, _, _ in cases], -1)
        right = []
        for (history, texts, good), ending in zip(cases, endings, strict=True):
            odds = logit(bot.score(history, texts))
            fit = ratios[ending, [opening[text] for text in texts]]
            right.append([good[np.argmax(odds + weight * fit)] for weight in WEIGHTS])
        print(f"{test}:", *(f"{share:.1%}" for share in np.mean(right, axis=0)), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
