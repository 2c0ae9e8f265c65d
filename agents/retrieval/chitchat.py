"""The part of the Chit-Chat Challenge corpus (Myers et al. 2020) that our one character can say.

Its speakers are students who tell each other about their lives, and most lines lean on what
came before. Listing what to leave out lets too much through, so a sentence is kept only if it
has a form that is known to stand alone: a reaction, or an open question.
"""

import re
from collections import Counter
from collections.abc import Iterator

from chitchat_dataset import Dataset

from ensemble import Turn
from ensemble.storage.corpus import Record
from ensemble.text import is_question, join, normalise, sentences, words


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_SPEAKER = _pattern(r"\b(?:i|im|ive|me|my|mine|myself|we|us|our)\b")
_POINTS_ELSEWHERE = _pattern(
    r"\b(?:it|its|that|thats|this|these|those|they|them|their|he|she|him|her|his|here|there|then"
    r"|too|also|either|else|other|another|same|ones?|again|still|though|instead|besides|yet|more"
    r"|both|any of|such|just|being|so far|now|which|the|yours|part|at all|as well"
    r"|general|particular)\b"
)
_CAMPUS = _pattern(
    r"\b(?:byu|provo|utah|campus|major|minor|semester|class|freshman|sophomore|junior|senior"
    r"|finals|spring|term|roommate|school|stud|grad|intern|mission|serv|church|ward|temple|lds"
    r"|mormon|god|gospel|scripture|chat|prompt|challenge|contest|prize|ipad|point|leaderboard"
    r"|bot|message|question|topic|research|program|name|guy|girl|boy|marri|dat|wand|magic|cs\b)"
)
_FILLER = r"(?:(?:oh+|ah+|aw+|wow|(?:ha)+h?|lol|well|so|and|ok|okay|yeah)\b[\s,.!]*)*"
_VERY = r"(?:(?:so|really|very|pretty|super|always|definitely) )?"
_GOOD = "cool|awesome|great|fun|nice|amazing|exciting|impressive|interesting|wonderful|neat"
_BAD = "rough|tough|sad|hard|stressful|too bad|no fun|terrible|awful|the worst"
_REACTION = _pattern(
    rf"{_FILLER}((?:(?:that(?:'s| is| sounds)|sounds|how) {_VERY}(?:{_GOOD}|{_BAD})|congrats"
    r"|congratulations|good luck|good for you|(?:i'm )?sorry to hear that))[.!]*"
)
_QUESTION = _pattern(
    rf"{_FILLER}((?:what (?:kind|type|sort)s? of (?!stuff|things)\w+ do you (?:like|play)"
    r"|(?:what(?:'s| is) your|do you have a) favorite \w+ (?:of|to) \w|do you (?:like|enjoy) \w"
    r"|have you ever (?:been|seen|read|tried|played) \w|what do you like to \w)[a-z ]*)\?+"
)
_FEWEST_DIALOGUES = 12  # a word that is rarer than this may be a name, a place or a slip


def chitchat_records() -> Iterator[Record]:
    """Each dialogue with its turns as they were, so that the names in it can be found."""
    for key, chat in Dataset().items():
        turns = tuple(Turn(m["sender"], m["text"]) for run in chat["messages"] for m in run)
        if len({turn.speaker for turn in turns}) == 2:
            yield Record(key, turns)


class Character:
    """Cuts a reply from the corpus down to what the bot can say."""

    def __init__(self, records: list[Record]) -> None:
        texts = (" ".join(turn.text for turn in record.turns) for record in records)
        self._dialogues = Counter(word for text in texts for word in set(words(text, "en")))

    def __call__(self, query: str, reply: str) -> str:
        if not 15 <= len(query) <= 160:
            return ""
        kept = []
        for place, sentence in enumerate(sentences(normalise(reply))):
            if (match := _QUESTION.fullmatch(sentence)) and self._is_general(match[1]):
                if self._shares_subject(query, match[1]):
                    kept.append(f"{match[1]}?")
                    break
            elif place == 0 and (match := _REACTION.fullmatch(sentence)) and _is_news(query):
                kept.append(match[1].lower() + ("!" if "!" in sentence else "."))
        return join(sentence[0].upper() + sentence[1:] for sentence in kept)

    def _is_general(self, text: str) -> bool:
        has_proper_noun = not text[1:].islower()
        if has_proper_noun or any(r.search(text) for r in (_POINTS_ELSEWHERE, _SPEAKER, _CAMPUS)):
            return False
        return all(self._dialogues[word] >= _FEWEST_DIALOGUES for word in words(text, "en"))

    def _shares_subject(self, query: str, text: str) -> bool:
        shared = set(words(query, "en")) & set(words(text, "en"))
        return any(self._dialogues[word] < 800 for word in shared)  # commoner ones name no subject


def _is_news(query: str) -> bool:
    """Whether the speaker tells of themselves, and asks nothing that a reaction would dodge."""
    return bool(_SPEAKER.search(query)) and not any(map(is_question, sentences(query)))
