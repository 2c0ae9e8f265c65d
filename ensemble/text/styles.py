"""Varying how a text is typed, so that a model in training takes no cue from that."""

import re
from random import Random

STOPS = ".!?。！？"


def restyled(text: str, random: Random) -> str:
    """The text, or the same with its case and punctuation as someone else might type them."""
    match random.randrange(10):
        case 0:
            return text.rstrip(STOPS) or text
        case 1:
            return re.sub(rf"[{STOPS},、]+(?!\d)", " ", text).strip().lower() or text
        case 2:
            return re.sub(r"(n't|'\w+|[.,!?](?!\d))", r" \1", text).lower()
        case 3 | 4 | 5 | 6 if text[-1:].isalnum():
            return text + ("." if text[-1].isascii() else "。")
    return text
