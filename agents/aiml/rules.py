"""Reading AIML files.

lxml reads them, since python-aiml's reader cannot take Shift_JIS, and on a fault it prints to
stderr and goes on without the rule or the whole file.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from ensemble import BotError

from .tokens import last_sentence, pattern_tokens

Element = etree._Element

_NEVER_RUN = {"system", "learn", "learnf", "javascript"}
_NAMED = {"bot", "get", "set"}
_INDEXED = {"star", "thatstar", "topicstar"}
MARKUP = {"a", "b", "br", "div", "em", "font", "i", "img", "ol", "p", "span", "strong", "u", "ul"}
_KNOWN = {
    *_NAMED, *_INDEXED, *MARKUP, "condition", "date", "formal", "gender", "gossip", "id", "input",
    "li", "lowercase", "person", "person2", "random", "sentence", "sr", "srai", "that", "think",
    "uppercase", "version",
}  # fmt: skip


class Rule(NamedTuple):
    pattern: list[str]
    that: list[str]
    topic: list[str]
    """Empty, like `that`, where any will do."""
    template: bytes
    """As XML: far smaller than a tree, and few of ALICE's 98,000 are ever needed."""

    @property
    def is_catch_all(self) -> bool:
        return not self.that and not self.topic and {"*", "^"}.issuperset(self.pattern)


class Skipped(NamedTuple):
    line: int
    reason: str


class _Unusable(Exception):
    pass


def aiml_files(path: Path) -> list[Path]:
    """The file itself, or the AIML files below a folder."""
    files = sorted(path.rglob("*.aiml")) if path.is_dir() else [path]
    if not files:
        raise BotError(f"{path} holds no .aiml file.")
    return files


def read_rules(file: Path, properties: Mapping[str, str]) -> Iterator[Rule | Skipped]:
    parser = etree.XMLParser(remove_comments=True, remove_pis=True, resolve_entities="internal")  # type: ignore[arg-type]
    try:
        root = etree.fromstring(file.read_bytes().lstrip(b" \t\r\n"), parser)
    except OSError as error:
        raise BotError(f"Cannot read {file}: {error.strerror}.") from None
    except etree.XMLSyntaxError as error:
        raise BotError(f"{file}, line {error.lineno}: not well-formed XML ({error.msg}).") from None
    if tag(root) != "aiml":
        raise BotError(f"{file} is not AIML: its outermost element is <{tag(root)}>, not <aiml>.")
    for child in root:
        in_topic = tag(child) == "topic"
        topic = _condition(child.get("name", "")) if in_topic else []
        for category in child if in_topic else [child]:
            try:
                yield _rule(category, topic, properties)
            except _Unusable as reason:
                yield Skipped(category.sourceline or 0, str(reason))  # type: ignore[arg-type]


def tag(element: Element) -> str:
    return element.tag.rpartition("}")[2].lower()


def _rule(category: Element, topic: list[str], properties: Mapping[str, str]) -> Rule:
    parts = {tag(child): child for child in category}
    if len(parts) != len(category) or "pattern" not in parts or "template" not in parts:
        raise _Unusable("does not have one <pattern> and one <template>")
    pattern = pattern_tokens(_text(parts["pattern"], properties))
    if not pattern:
        raise _Unusable("has no word in its pattern")
    that = _condition(last_sentence(_text(parts["that"], properties))) if "that" in parts else []
    if "topic" in parts:
        topic = _condition(_text(parts["topic"], properties))
    for element in parts["template"].iterdescendants():
        _check(element)
    template = etree.tostring(parts["template"], encoding="utf-8", with_tail=False)
    return Rule(pattern, that, topic, template)


def _condition(text: str) -> list[str]:
    tokens = pattern_tokens(text)
    return [] if tokens == ["*"] else tokens


def _text(element: Element, properties: Mapping[str, str]) -> str:
    text = element.text or ""
    for child in element:
        if tag(child) != "bot":
            raise _Unusable(f"uses <{tag(child)}> in a pattern, which is not supported")
        if not (value := properties.get(child.get("name", ""))):
            raise _Unusable("has a property in its pattern that is not set")
        text += f" {value} {child.tail or ''}"
    return text


def _check(element: Element) -> None:
    name = tag(element)
    if name in _NEVER_RUN:
        raise _Unusable(f"uses <{name}>, which is never run")
    if name not in _KNOWN:
        raise _Unusable(f"uses <{name}>, which is not supported")
    if "var" in element.attrib or (name in _NAMED and not element.get("name")):
        raise _Unusable(f"uses <{name}> without a name attribute")
    if name in _INDEXED and not element.get("index", "1").isdecimal():
        raise _Unusable(f"gives <{name}> an index that is not a number")
