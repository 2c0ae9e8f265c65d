"""A test of a selector that needs only dialogues: find the true next turn among ten."""

from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random

from ..storage.corpus import Record

HISTORY = 4


def first_replies(records: Sequence[Record], most: int) -> list[tuple[int, tuple[str, ...], str]]:
    """Each reply, after its dialogue's number and its history."""
    found = ((n, *reply) for n, record in enumerate(records) for reply in record.replies(HISTORY))
    return list(islice(found, most))


def next_turn_cases(
    records: Sequence[Record], most: int
) -> Iterator[tuple[tuple[str, ...], list[str]]]:
    """Histories, each with its true reply first, and then nine from other dialogues."""
    replies, random = first_replies(records, most), Random(0)
    for dialogue, history, gold in replies:
        drawn = random.sample(replies, min(60, len(replies)))
        others = [text for n, _, text in drawn if n != dialogue and text != gold]
        if len(others) >= 9:
            yield history, [gold, *others[:9]]
