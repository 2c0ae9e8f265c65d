"""A recipe's dialogues: read, split, masked, and dealt out to the parts."""

import hashlib
import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..dialogue import Act, Language, Turn
from ..errors import EnsembleError
from ..storage.acts import read_labelled
from ..storage.cases import read_cases
from ..storage.corpus import Record, as_line, read_corpus
from ..text import CJK
from ..text.masking import mask
from .recipe import Acts, Cases, Corpus
from .splits import Splits, split, split_labelled

log = logging.getLogger(__name__)

_MOST_RESERVED = 400


@dataclass(frozen=True)
class Share:
    """One corpus. `reserved` is the piece of the training part that only the selector sees."""

    corpus: Corpus
    train: list[Record]
    reserved: list[Record]
    validation: list[Record]
    test: list[Record]

    @property
    def held_out(self) -> list[Record]:
        return [*self.reserved, *self.validation, *self.test]


class Data:
    def __init__(
        self, corpora: Sequence[Corpus], cases: Sequence[Cases] = (), acts: Sequence[Acts] = ()
    ) -> None:
        self._labelled = [_labelled(entry) for entry in acts]
        self.cases = {entry: read_cases(entry.path) for entry in cases}
        self.shares = [_share(corpus) for corpus in corpora]
        self.records = [r for share in self.shares for r in (*share.train, *share.held_out)]
        self.replies = sum(1 for record in self.records for _ in record.exchanges())
        self.records += [r for parts in self._labelled for part in parts for r in part]
        if corpora and not self.replies:
            raise EnsembleError("No dialogue in the data has a reply to learn from.")

    def of(self, part: str, piece: str) -> list[Record]:
        """The "train", "validation", "test" or "held_out" dialogues of the part's corpora."""
        records: list[Record] = []
        for share in self.shares:
            times = share.corpus.readings(part)
            records += getattr(share, piece) * (times if piece == "train" else min(times, 1))
        # The ids are hashes, so any first n are a fair sample.
        return sorted(records, key=lambda record: record.id)

    def labelled(self, piece: str) -> list[Record]:
        """The "train", "validation" or "test" conversations that have speech acts."""
        return [record for parts in self._labelled for record in getattr(parts, piece)]

    def language(self) -> Language:
        """Japanese, if a third of the letters are: a kanji or kana says more than a letter."""
        sample = self.records[:: len(self.records) // 1000 + 1]
        text = "".join(turn.text for record in sample for turn in record.turns)
        return (
            "ja" if 2 * len(re.findall(f"[{CJK}]", text)) > len(re.findall("[a-z]", text)) else "en"
        )

    def digest(self) -> str:
        text = "".join(map(as_line, self.records)) + "".join(map(repr, self.cases.values()))
        text += "".join(a.act for record in self.records for t in record.turns for a in t.acts)
        return hashlib.sha256(text.encode()).hexdigest()


def _share(corpus: Corpus) -> Share:
    records = list(read_corpus(corpus.path))
    parts = split(records)
    train, validation, test = ([_masked(record) for record in part] for part in parts)
    pairs = zip([*train, *validation, *test], (r for part in parts for r in part), strict=True)
    log.info(
        "%s: %d dialogues to train on, %d to validate and %d to test. Duplicates left out: %d. "
        "Dialogues with details masked: %d.",
        *(corpus.path.name, len(train), len(validation), len(test)),
        len(records) - sum(map(len, parts)),
        sum(masked.turns != original.turns for masked, original in pairs),
    )
    reserve = min(len(train) // 10, _MOST_RESERVED) if corpus.reserve is None else corpus.reserve
    return Share(corpus, train[reserve:], train[:reserve], validation, test)


def _labelled(entry: Acts) -> Splits:
    parts = split_labelled(read_labelled(entry.path, entry.relabel))
    train, validation, test = (list(map(_masked, part[: entry.conversations])) for part in parts)
    log.info(
        "%s: %d labelled conversations to train on, %d to validate and %d to test.",
        *(entry.path.name, len(train), len(validation), len(test)),
    )
    return Splits(train * entry.times, validation, test)


def _masked(record: Record) -> Record:
    """Logs often have an address or a phone number for a speaker or an id, so those go too."""
    numbers: dict[str, int] = {}

    def speaker(name: str) -> str:
        return name if mask(name) == name else f"speaker {numbers.setdefault(name, len(numbers))}"

    def masked(turn: Turn) -> Turn:
        acts = tuple(Act(mask(each.text), each.act) for each in turn.acts)
        return Turn(speaker(turn.speaker), mask(turn.text), acts)

    turns = tuple(map(masked, record.turns))
    digest = hashlib.sha256(repr([turn.text for turn in turns]).encode())
    return replace(record, id=digest.hexdigest()[:12], turns=turns)
