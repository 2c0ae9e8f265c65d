"""The exchanges that may be indexed."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ensemble.dialogue import MAX_LENGTH, Language
from ensemble.storage.corpus import Record, read_corpus
from ensemble.text.names import names_in, names_someone
from ensemble.text.screen import is_unsafe

from .chitchat import Character, chitchat_records

log = logging.getLogger(__name__)


class Exchange(NamedTuple):
    query: str
    reply: str


def corpus_exchanges(path: Path, language: Language) -> list[Exchange]:
    kept: list[Exchange] = []
    total = 0
    for record in read_corpus(path):
        exchanges = [Exchange(*exchange) for exchange in record.exchanges()]
        kept += _safe(exchanges, record, language)
        total += len(exchanges)
    if len(kept) < total:
        log.warning(
            "%s: left out %d of %d replies for names, contact details, masks, abuse or length.",
            *(path, total - len(kept), total),
        )
    return kept


def chitchat_exchanges() -> list[Exchange]:
    records = list(chitchat_records())
    in_character = Character(records)
    kept: list[Exchange] = []
    for record in records:
        cut = (Exchange(query, in_character(query, reply)) for query, reply in record.exchanges())
        if exchanges := [exchange for exchange in cut if exchange.reply]:
            kept += _safe(exchanges, record, "en")
    return kept


def _safe(exchanges: list[Exchange], record: Record, language: Language) -> Iterator[Exchange]:
    """Those of a dialogue's exchanges whose reply gives nobody away and insults nobody."""
    known = names_in(record.turns)
    for exchange in exchanges:
        if len(exchange.reply) > MAX_LENGTH or is_unsafe(exchange.reply):
            continue
        if record.public_names or not names_someone(exchange.reply, language, known):
            yield exchange
