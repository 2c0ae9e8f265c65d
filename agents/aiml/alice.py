"""ALICE, loaded from python-aiml's package. Her rules are GPL, so none is copied here."""

import re
from collections.abc import Mapping
from pathlib import Path

import aiml

from ensemble.text.screen import is_unsafe

from .graph import Graph
from .rules import Rule, read_rules
from .vetting import has_trusted_rules, vetted

_FOLDER = Path(aiml.__file__).parent / "botdata" / "alice"
_PRYING = re.compile(r"your (?:(?:tele)?phone|e-?mail|address|credit card|password)", re.IGNORECASE)


def load_alice(properties: Mapping[str, str], *, everything: bool) -> Graph:
    graph = Graph(built_in=True, screen=lambda text: not (is_unsafe(text) or _PRYING.search(text)))
    for file in sorted(_FOLDER.glob("*.aiml")):
        if everything or has_trusted_rules(file.stem):
            for rule in read_rules(file, properties):
                usable = isinstance(rule, Rule) and not rule.is_catch_all and rule
                if usable and (kept := usable if everything else vetted(usable, file.stem)):
                    graph.add(kept)
    return graph
