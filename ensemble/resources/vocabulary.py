"""The words that a model knows, each with its number."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Self

from ..text.tokens import STOPS

PAD, UNKNOWN, END = range(3)
_SPECIAL = ("<pad>", "<unk>", "<end>")
_FEWEST_DIALOGUES = 2  # a word from one dialogue alone may be a slip, or somebody's secret
_RARE_FORM = 0.2

Tokens = Sequence[str]


class Vocabulary:
    """Words are stored as they are written inside a sentence: "I", "Paris", "dog".

    A word has a second entry only where both forms are common, as with "new" and "New".
    """

    def __init__(self, words: Sequence[str] = _SPECIAL) -> None:
        self.words = list(words)
        self._exact = {word: number for number, word in enumerate(words)}
        self._usual = {word.casefold(): n for word, n in reversed(self._exact.items())}

    def __len__(self) -> int:
        return len(self.words)

    def encode(self, tokens: Tokens) -> list[int]:
        return [
            (telling and self._exact.get(token)) or self._usual.get(token.casefold(), UNKNOWN)
            for token, telling in _with_case(tokens)
        ]

    def extended(self, dialogues: Iterable[Iterable[Tokens]], most: int) -> Self:
        """This vocabulary, and after it the `most` new words that are in most dialogues."""
        spread: Counter[str] = Counter()
        forms: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for texts in dialogues:
            tokens = [each for text in texts for each in _with_case(text)]
            spread.update(dict.fromkeys((token.casefold() for token, _ in tokens), 1))
            for token, telling in tokens:
                if telling:
                    forms[token.casefold()][token] += 1
        new = [
            form
            for word, count in spread.most_common()
            if count >= _FEWEST_DIALOGUES and word not in self._usual
            for form in _common(forms[word]) or [word]
        ]
        return type(self)([*self.words, *new[:most]])


def _with_case(tokens: Tokens) -> Iterator[tuple[str, bool]]:
    """Each token, and whether its case tells anything: not at a sentence's start, nor in a text
    typed all in one case."""
    text = "".join(tokens)
    mixed = not (text.islower() or text.isupper())
    return (
        (token, mixed and i > 0 and tokens[i - 1] not in STOPS) for i, token in enumerate(tokens)
    )


def _common(forms: Counter[str]) -> list[str]:
    return [form for form, count in forms.most_common(2) if count >= _RARE_FORM * forms.total()]
