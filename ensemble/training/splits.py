"""Splitting a corpus by dialogue, 80/10/10."""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

from ..storage.corpus import Record


class Splits(NamedTuple):
    train: list[Record]
    validation: list[Record]
    test: list[Record]


def split(records: Iterable[Record]) -> Splits:
    """Duplicates are removed first.

    A dialogue's own text decides its place and its part, so these do not depend on a seed, on
    the order of the file or on what else is in it. Any first n of a part are a fair sample.
    """
    by_digest = {_digest(record): record for record in records}
    splits = Splits([], [], [])
    for digest in sorted(by_digest):
        part = {8: splits.validation, 9: splits.test}.get(digest % 10, splits.train)
        part.append(by_digest[digest])
    return splits


def _digest(record: Record) -> int:
    text = "\n".join(turn.text for turn in record.turns)
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8])
