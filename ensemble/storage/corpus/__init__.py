"""The one reader of dialogues, in the formats that docs/data.md describes."""

from .json_dialogues import as_line, read_lines
from .reader import corpus_files, read_corpus
from .record import Record, as_chat, is_bot

__all__ = ["Record", "as_chat", "as_line", "corpus_files", "is_bot", "read_corpus", "read_lines"]
