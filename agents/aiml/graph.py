"""AIML's pattern matching.

python-aiml's own matcher takes exponential time on several wildcards, confuses neighbouring
ones, and lacks the zero-or-more wildcards # and ^. This one visits a node once a position.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from .rules import Rule
from .tokens import Tokens

Node = dict[str, Any]
Spans = tuple[tuple[int, int, int], ...]
"""For each wildcard: its section (input, that or topic), its first token, and its end."""

_NEXT, _RULE = "<next>", "<rule>"
_EXACT = ""
# In order of priority, each with the fewest tokens that it takes.
_CHOICES = (("#", 0), ("_", 1), (_EXACT, 1), ("^", 0), ("*", 1))


@dataclass(frozen=True)
class Match:
    rule: Rule
    stars: list[list[str]]
    """The wildcards' texts in the input, in <that> and in the topic."""


class Graph:
    """Rules by their tokens. Of two rules with one path, the later stays."""

    def __init__(self, built_in: bool = False, screen: Callable[[str], bool] | None = None) -> None:
        self.built_in = built_in
        """Whether the rules come with the package, and are not the owner's."""
        self.screen = screen
        """For ALICE: whether a reply of theirs may be said."""
        self._root: Node = {}

    def add(self, rule: Rule) -> None:
        path = rule.pattern
        if rule.that or rule.topic:
            path = [*path, _NEXT, *(rule.that or "*")]
        if rule.topic:
            path = [*path, _NEXT, *rule.topic]
        node = self._root
        for token in path:
            node = node.setdefault(token, {})
        node[_RULE] = rule

    def match(self, sections: Sequence[Tokens], step: Callable[[], None]) -> Match | None:
        """The best rule for an input, a <that> and a topic. `step` is called for each node."""
        tried_from: dict[int, int] = {}  # for a wildcard's node: it failed from this position on

        def walk(node: Node, section: int, at: int) -> tuple[Rule, Spans] | None:
            step()
            words = sections[section].words
            if at == len(words):
                if _NEXT in node and (found := walk(node[_NEXT], section + 1, 0)):
                    return found
                if _RULE in node:
                    return node[_RULE], ()
            for key, fewest in _CHOICES:
                if key == _EXACT:
                    child = node.get(words[at]) if at < len(words) else None
                    if child and (found := walk(child, section, at + 1)):
                        return found
                elif child := node.get(key):
                    limit = tried_from.get(id(child), len(words) + 1)
                    for end in range(at + fewest, limit):
                        if found := walk(child, section, end):
                            return found[0], ((section, at, end), *found[1])
                    tried_from[id(child)] = min(limit, at + fewest)
            return None

        if not (found := walk(self._root, 0, 0)):
            return None
        stars: list[list[str]] = [[] for _ in sections]
        for section, start, end in found[1]:
            stars[section].append(sections[section].between(start, end))
        return Match(found[0], stars)
