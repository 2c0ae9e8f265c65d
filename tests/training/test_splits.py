from collections import Counter

import pytest

from ensemble import Turn
from ensemble.storage.corpus import Record
from ensemble.training.splits import split


def records(count, topic=lambda n: None):
    return [Record("", (Turn("A", str(n)),), topic(n)) for n in range(count)]


def test_splits_are_by_dialogue_without_duplicates_whatever_the_order():
    parts = split(records(2000) + records(500))
    assert parts == split(reversed(records(2000)))
    assert len({record for part in parts for record in part}) == 2000
    assert list(map(len, parts)) == [1600, 200, 200]


def test_each_topic_is_split_alike():
    parts = split(records(300, lambda n: f"topic {n % 30}"))
    assert [set(Counter(r.topic for r in part).values()) for part in parts] == [{8}, {1}, {1}]


def test_topics_of_one_dialogue_fill_every_part():
    parts = split(records(2000, str))
    assert [len(part) / 2000 for part in parts] == pytest.approx([0.8, 0.1, 0.1], abs=0.03)
