"""Measure a bot's generators on the test part of the recipe that made them.

python benchmarks/generation.py BOT RECIPE CORPORA [AGENT...]
"""

import sys
from collections import Counter
from pathlib import Path
from random import Random

from kneser_ney import KneserNey

import ensemble
from ensemble.resources.vocabulary import END, UNKNOWN
from ensemble.storage.corpus import Record
from ensemble.text import asks, fingerprint
from ensemble.text.tokens import tokenise
from ensemble.training.data import Data
from ensemble.training.recipe import recipe_for
from ensemble_agents.generation.generator import Generator
from ensemble_agents.generation.scoring import as_pairs, perplexity
from ensemble_agents.generation.targets import Reader, Target

TARGETS, CONTEXTS = 6_000, 500
SYLLABLES = {
    "en": [c + v for c in "bdgkmnrtvz" for v in "aeiou"],
    "ja": list("ガギグゲゴザズゾバビブベボパピプペポ"),
}


def perplexities(agent: Generator, train: list[Target], test: list[Target]) -> None:
    network, random = agent.network, Random(0)

    def numbered(targets: list[Target]) -> list[list[int]]:
        return [[*network.vocabulary.encode(target.tokens), END] for target in targets]

    def own(targets: list[Target]) -> float:
        return perplexity(network, as_pairs(network, targets), unknown_words=1)

    # The trigram need only say <unk> where a copying model has to say which word.
    trigram = KneserNey(numbered(train), len(network.vocabulary)).perplexity(numbered(test))
    print(
        f"  perplexity {(ours := own(test)):.1f}, trigram {trigram:.1f}: {ours / trigram - 1:.1%}"
    )
    if network.turns > 1:
        full = [target for target in test if len(target.history) == network.turns]
        shuffled = [Target(tuple(random.sample(h, len(h))), tokens) for h, tokens in full]
        foreign = [Target((*random.choice(full).history[:-1], h[-1]), t) for h, t in full]
        print(
            f"  true history {own(full):.1f}, turns shuffled {own(shuffled):.1f}, "
            f"the true query after another dialogue's turns {own(foreign):.1f}"
        )


def answers(agent: Generator, histories: list[tuple[str, ...]]) -> list[list[str]]:
    return [agent.respond(ensemble.Dialogue.of(each, agent.language)) for each in histories]


def variety(agent: Generator, records: list[Record]) -> None:
    histories = [history for record in records for history, _ in record.replies(4)]
    said = answers(agent, Random(0).sample(histories, CONTEXTS))
    best = [texts[0] for texts in said if texts]
    counts = Counter(map(fingerprint, best))
    every = [text for texts in said for text in texts]
    print(
        f"  answered {len(best) / CONTEXTS:.1%}, commonest {max(counts.values()) / len(best):.1%}, "
        f"distinct {len(counts) / len(best):.1%}, "
        f"questions {sum(map(asks, every)) / len(every):.1%}"
    )


def copying(agent: Generator, records: list[Record]) -> None:
    """Where a person repeated an unknown word of the query, put an invented name in its place."""
    language, vocabulary, random = agent.language, agent.network.vocabulary, Random(0)
    names, queries = [], []
    for query, reply in (exchange for record in records for exchange in record.exchanges()):
        tokens = tokenise(query, language)
        unknown = (
            t for t, n in zip(tokens, vocabulary.encode(tokens), strict=True) if n == UNKNOWN
        )
        if echoed := [t for t in unknown if t in tokenise(reply, language) and t in query]:
            names.append("".join(random.choices(SYLLABLES[language], k=4)).capitalize())
            queries.append((query.replace(echoed[0], names[-1]),))
    said = answers(agent, queries[:CONTEXTS])
    copied = [any(name in text for text in texts) for name, texts in zip(names, said, strict=False)]
    print(
        f"  an invented name is in a candidate for {sum(copied) / len(copied):.1%} of {len(copied)}"
    )


def main(bot: str, recipe_file: str, corpora: str, *names: str) -> None:
    recipe = recipe_for([Path(recipe_file)], Path(corpora))
    data = Data(recipe.corpus)
    for member in ensemble.load(bot, only=names or ("hred", "copy", "ask-hred", "ask-copy")).agents:
        print(member.name)
        agent = member.load().result()
        kind = "next" if member.name.startswith("ask") else "replies"
        reader = Reader(agent.language, kind, agent.network.turns, recipe.avoid)
        train, test = dict.fromkeys(data.of(member.name, "train")), data.of(member.name, "test")
        perplexities(agent, list(reader.targets(train)), list(reader.targets(test))[:TARGETS])
        variety(agent, test)
        if agent.network.copies:
            copying(agent, test)


if __name__ == "__main__":
    main(*sys.argv[1:])
