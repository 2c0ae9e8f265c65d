"""Compare ways to find the nearest query: `python benchmarks/retrieval.py en CORPUS`.

Two measures, neither of which depends on the vectors being compared:
- topic: among the starter dialogues, how often the nearest query from another dialogue has
  the same topic;
- overlap: the word overlap (F1) of the retrieved reply and the true one, for queries from the
  test part of CORPUS searched in its training part.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

import ensemble
from ensemble.dialogue import Language
from ensemble.storage.corpus import read_corpus
from ensemble.storage.folder import SHIPPED
from ensemble.text import words
from ensemble.training.splits import split

INDEXED, ASKED = 20_000, 3_000
NO_TOPIC = ("asides", "everyday")


def main(language: Language, corpus: str) -> None:
    resources = ensemble.load(language).resources
    weighted, encoder = resources.word_vectors(), resources.encoder()
    plain = replace(weighted, weights=np.ones_like(weighted.weights))
    starter = [
        (query, record.id, record.topic)
        for record in read_corpus(SHIPPED / language / "dialogues")
        if record.topic not in NO_TOPIC
        for query, _ in record.exchanges()
    ]
    queries, ids, topics = map(np.array, zip(*starter, strict=True))
    parts = split(read_corpus(Path(corpus)))
    indexed = [each for record in parts.train for each in record.exchanges()][:INDEXED]
    asked = [each for record in parts.test for each in record.exchanges()][:ASKED]
    sets = [queries.tolist(), [q for q, _ in indexed], [q for q, _ in asked]]
    encoder.keep([text for texts in sets for text in texts], lambda *_: None)

    def overlap(found: str, true: str) -> float:
        a, b = set(words(found, language)), set(words(true, language))
        return 2 * len(a & b) / max(len(a) + len(b), 1)

    print(f"{'':28}topic  overlap")
    methods = [("word2vec, plain mean", plain, 0), ("word2vec, weighted mean", weighted, 0)]
    methods += [(f"encoder_weight = {w}", weighted, w) for w in (0.4, 0.6, 0.8, 1)]
    for name, vectors, weight in methods:
        own, keys, probes = (
            np.hstack([(1 - weight) ** 0.5 * vectors.embed(s), weight**0.5 * encoder.meanings(s)])
            for s in sets
        )
        nearest = np.where(ids[:, None] == ids, -2, own @ own.T).argmax(axis=1)
        found = (probes @ keys.T).argmax(axis=1)
        f1 = np.mean(
            [overlap(indexed[i][1], true) for i, (_, true) in zip(found, asked, strict=True)]
        )
        print(f"{name:28}{np.mean(topics[nearest] == topics):.1%}  {f1:.1%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
