"""Text handling for English and Japanese, shared by the engine and by plugins."""

from .repetition import Said, fingerprint
from .sentences import CJK, asks, is_blank, is_question, join, normalise, sentences, well_formed
from .words import words

__all__ = [
    "CJK",
    "Said",
    "asks",
    "fingerprint",
    "is_blank",
    "is_question",
    "join",
    "normalise",
    "sentences",
    "well_formed",
    "words",
]
