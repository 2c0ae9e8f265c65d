"""The critic of section 1, which judges a reply by its likeness to the true one."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..resources.encoder import Encoder

PARAPHRASE = 0.7
"""Two texts whose meanings have a cosine over this say the same thing."""


def are_paraphrases(encoder: "Encoder", pairs: Sequence[tuple[str, str]]) -> list[bool]:
    texts = sorted({text for pair in pairs for text in pair}, key=lambda text: (len(text), text))
    vectors = dict(zip(texts, encoder.meanings(texts), strict=True))
    return [float(vectors[one] @ vectors[other]) > PARAPHRASE for one, other in pairs]
