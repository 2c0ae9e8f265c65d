"""Splitting a corpus by dialogue, 80/10/10, within each topic."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ..storage.acts import UNSPLIT
from ..storage.corpus import Record


class Splits(NamedTuple):
    train: list[Record]
    validation: list[Record]
    test: list[Record]


def split(records: Iterable[Record]) -> Splits:
    """Duplicates are removed first.

    A hash of each dialogue's text ranks it in its topic. So the parts depend on no seed and no
    order, more data moves few dialogues between them, and any first n of a part are a fair sample.
    """
    by_digest = {_digest(record): record for record in records}
    topics = defaultdict(list)
    for digest in sorted(by_digest, key=lambda digest: (digest % 10, digest)):
        topics[str(by_digest[digest].topic)].append(digest)
    tenths: dict[int, int] = {}
    for digests in topics.values():
        offset = min(digests) % 997 / 997  # rounds up or down by chance, which small topics need
        tenths |= {d: int(10 * (rank + offset) / len(digests)) for rank, d in enumerate(digests)}
    splits = Splits([], [], [])
    for digest in sorted(by_digest):
        {8: splits.validation, 9: splits.test}.get(tenths[digest], splits.train).append(
            by_digest[digest]
        )
    return splits


def split_labelled(named: Mapping[str, Sequence[Record]]) -> Splits:
    """A file's own splits are kept. If it has none to validate on, its training part gives one."""
    own = Splits(*(list(named.get(name, ())) for name in Splits._fields))
    if not own.validation:
        train, validation, more = split(own.train)
        own = Splits(train + more, validation, own.test)
    return Splits(*(a + b for a, b in zip(own, split(named.get(UNSPLIT, ())), strict=True)))


def _digest(record: Record) -> int:
    text = "\n".join(turn.text for turn in record.turns)
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8])
