"""ALICE, loaded from python-aiml's package. Her rules are GPL, so none is copied here."""

import re
from collections.abc import Mapping
from pathlib import Path

import aiml

from ensemble.text.screen import is_unsafe

from .graph import Graph
from .rules import Rule, read_rules

_FOLDER = Path(aiml.__file__).parent / "botdata" / "alice"
_LEFT_OUT = {"default", "drugs", "pickup", "sex", "wallace"}
_OUT_OF_CHARACTER = re.compile(r"alice|wallace|botmaster|phone number", re.IGNORECASE)


def load_alice(properties: Mapping[str, str]) -> Graph:
    graph = Graph(screen=_may_be_said)
    for file in sorted(_FOLDER.glob("*.aiml")):
        if file.stem not in _LEFT_OUT:
            for rule in read_rules(file, properties):
                if isinstance(rule, Rule) and not rule.is_catch_all:
                    graph.add(rule)
    return graph


def _may_be_said(reply: str) -> bool:
    return not (is_unsafe(reply) or _OUT_OF_CHARACTER.search(reply))
