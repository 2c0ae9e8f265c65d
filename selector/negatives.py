"""Wrong replies of every kind that bots produce, in styles that give nothing away."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from random import Random
from typing import NamedTuple

from ensemble.dialogue import Language
from ensemble.text import CJK, fingerprint
from ensemble.text.styles import STOPS, restyled
from ensemble.text.tokens import detokenise, tokenise
from ensemble.training.examples import BEST, WRONG, Example

from .scorer import TURNS

_CANDIDATES = 10


class Drill(NamedTuple):
    history: Sequence[str]
    grades: dict[str, int | None]
    """The gold reply first. None is wrong, unless the critic finds that it says the same."""


def drills(examples: Sequence[Example], random: Random) -> Iterator[Drill]:
    @cache  # so that a text is encoded once for the batch
    def styled(text: str) -> str:
        return restyled(text, random)

    for example in examples:
        strangers = [each.gold for each in random.sample(examples, len(examples))]
        if example.grades:
            rivals: list[tuple[str, int | None]] = list(example.grades.items())
        else:
            some = random.sample(example.candidates, min(3, len(example.candidates)))
            rivals = [(text, None) for text in some]
        rivals += [(text, WRONG) for text in _made_up(example, strangers[0], random)]
        rivals += [(text, None) for text in strangers[: 1 if len(rivals) > 6 else 2]]
        random.shuffle(rivals)
        rivals += [(text, None) for text in strangers[2 : max(2, 2 + _CANDIDATES - len(rivals))]]
        judged = {fingerprint(text): grade for text, grade in (example.grades or {}).items()}
        known: dict[str, tuple[str, int | None]] = {fingerprint(example.gold): (example.gold, BEST)}
        for text, grade in rivals:
            known.setdefault(key := fingerprint(text), (text, judged.get(key, grade)))
        history = [styled(text) for text in shortened(example.history, random)]
        yield Drill(history, {styled(text): grade for text, grade in known.values()})


def shortened(history: Sequence[str], random: Random) -> Sequence[str]:
    """Now and then as short as at the start of a chat."""
    return history[-random.choice((1, 2, *[TURNS] * 8)) :]


def refusal(example: Example, random: Random) -> str:
    wording = random.choice(_stock("refusals", _language(example)))
    return wording.replace("{}", example.history[-1].rstrip(STOPS))


def _language(example: Example) -> Language:
    return "ja" if re.search(f"[{CJK}]", example.gold) else "en"


def _made_up(example: Example, stranger: str, random: Random) -> Iterator[str]:
    language, query = _language(example), example.history[-1]
    if random.random() < 0.8:
        yield garbled(example.gold, random.choice([stranger, query]), language, random)
    if random.random() < 0.45:  # an echo, or a repeat of an earlier turn
        yield random.choice([query, *example.history[-TURNS:]])
    if random.random() < 0.5:
        yield refusal(example, random)
    if random.random() < 0.1:
        yield random.choice(_stock("facts", language))


def garbled(text: str, other: str, language: Language, random: Random) -> str:
    """The text with the faults of a weak generator, some of them made with words of the other."""
    own, foreign = tokenise(text, language), tokenise(other, language)
    if len(own) < 5 or len(foreign) < 3:
        return detokenise([*own[:-1], *own, *own[:-1]], language) or text
    at = random.randrange(1, len(own) - 3)
    shared = [
        (i, j) for i in range(1, len(own) - 2) for j in range(1, len(foreign) - 2)
        if own[i] == foreign[j]
    ]  # fmt: skip
    match random.randrange(6):
        case 0:  # out of order
            own[at : at + 5] = random.sample(window := own[at : at + 5], len(window))
        case 1:  # in a loop
            own[at + 2 : at + 2] = own[random.randrange(at) : at + 2] * random.randint(1, 2)
        case 2:  # with wrong words
            for place in random.sample(range(len(own) - 1), max(2, len(own) // 4)):
                own[place] = random.choice(foreign)
        case 3 | 4 if shared:  # derailed at a word that the two have in common
            i, j = random.choice(shared)
            own[i:] = foreign[j:]
        case 3:  # with a wrong start
            own[: at + 1] = foreign[: random.randrange(2, len(foreign))]
        case _:  # with a wrong end
            own[at + 1 :] = foreign[random.randrange(1, len(foreign) - 1) :]
    return detokenise(own, language)


@cache
def _stock(kind: str, language: Language) -> list[str]:
    file = files(__package__) / "stock" / f"{kind}-{language}.txt"
    return file.read_text(encoding="utf-8").splitlines()
