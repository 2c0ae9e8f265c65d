"""An interpolated, modified Kneser-Ney trigram model (Chen and Goodman 1998), as a baseline."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

Gram = tuple[int, ...]
START = -1


def trigrams(sentences: Iterable[Sequence[int]]) -> Iterator[Gram]:
    for sentence in sentences:
        padded = (START, START, *sentence)
        yield from zip(padded, padded[1:], padded[2:], strict=False)


class Order:
    """The discounted counts of the grams of one length."""

    def __init__(self, counts: Counter[Gram]) -> None:
        n = Counter(counts.values())
        y = n[1] / (n[1] + 2 * n[2])
        self.discounts = [0, *(k - (k + 1) * y * n[k + 1] / max(n[k], 1) for k in (1, 2, 3))]
        self.counts = counts
        self.totals: dict[Gram, float] = defaultdict(float)
        self.spared: dict[Gram, float] = defaultdict(float)
        for gram, count in counts.items():
            self.totals[gram[:-1]] += count
            self.spared[gram[:-1]] += self.discounts[min(count, 3)]

    def probability(self, gram: Gram, lower: float) -> float:
        count, context = self.counts[gram], gram[:-1]
        if context not in self.totals:
            return lower
        kept = count - self.discounts[min(count, 3)]
        return (kept + self.spared[context] * lower) / self.totals[context]


class KneserNey:
    def __init__(self, sentences: Iterable[Sequence[int]], words: int) -> None:
        triples = Counter(trigrams(sentences))
        # A shorter gram counts once for each word that it follows, unless it opens a sentence.
        pairs: Counter[Gram] = Counter()
        for gram, count in triples.items():
            pairs[gram[1:]] += count if gram[1] == START else 1
        singles = Counter(gram[1:] for gram in pairs)
        self.orders = [Order(singles), Order(pairs), Order(triples)]
        self.words = words

    def probability(self, trigram: Gram) -> float:
        chance = 1 / self.words
        for length, order in enumerate(self.orders, 1):
            chance = order.probability(trigram[-length:], chance)
        return chance

    def perplexity(self, sentences: Iterable[Sequence[int]]) -> float:
        costs = [-math.log(self.probability(gram)) for gram in trigrams(sentences)]
        return math.exp(sum(costs) / len(costs))
