"""Telling a question about the world from one about the listener, by its words alone."""

import re

from ensemble.dialogue import Language
from ensemble.text import asks, sentences, words

_PERSONAL = re.compile(
    r"""\b(?:you|your|yours|yourself|u|ya|favou?rite|seen|heard|remember|right|huh|\w+n't)\b
    | あなた | 好き | 好み | 思い | 思う | 知って | ご存 | 予定 | 最近 | 普段 | 派 | [よね][?？]
    | [てで]い?ますか | ましたか | され | したこと | いかが | [たる]のです
    | んですか | ません | ます[?？]""",
    re.VERBOSE | re.IGNORECASE,
)
_FEWEST_WORDS = 4  # with the question mark; "Why not?" leans on what came before


def asks_for_facts(text: str, language: Language) -> bool:
    if not asks(text):
        return False
    question = sentences(text)[-1]
    return len(words(question, language)) >= _FEWEST_WORDS and not _PERSONAL.search(question)
