"""What a model is sent, and what it gives back."""

from typing import NamedTuple

Messages = list[dict[str, str]]


class Completion(NamedTuple):
    text: str
    is_cut_off: bool
