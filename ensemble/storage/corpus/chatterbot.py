"""ChatterBot's YAML: `conversations`, each a list of what two speakers say in turn."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...dialogue import Turn
from ...text import well_formed
from .record import Record
from .source import Source

if TYPE_CHECKING:
    from yaml import Node


def read_chatterbot(source: Source) -> Iterator[Record]:
    for number, conversation in enumerate(_conversations(source), 1):
        if not _is_list(conversation):
            raise source.fault(_line(conversation), 'a conversation must start with "- -"')
        texts = (well_formed(_text(node, source)).strip() for node in conversation.value)
        turns = tuple(Turn("AB"[i % 2], text) for i, text in enumerate(texts))
        yield Record(f"{source.path.name}:{number}", turns)


def _conversations(source: Source) -> list["Node"]:
    """Nodes rather than values, which would turn `No` into False and `10:30` into 630."""
    import yaml

    try:
        documents = list(yaml.compose_all(source.tidy, yaml.BaseLoader))
    except yaml.MarkedYAMLError as error:
        unclosed = error.context == "while scanning a quoted scalar"
        mark = error.context_mark if unclosed else error.problem_mark
        cause = f"this is not YAML ({error.problem}), so check the indent or put the text in quotes"
        raise source.fault(mark.line + 1 if mark else 1, cause) from None
    except yaml.reader.ReaderError as error:
        line = source.tidy.count("\n", 0, error.position) + 1
        raise source.fault(line, "YAML allows no control characters") from None
    except RecursionError:
        raise source.fault(1, "the YAML is nested too deeply") from None
    lists = [
        value
        for document in documents
        if isinstance(document, yaml.MappingNode)
        for key, value in document.value
        if str(key.value).casefold() == "conversations"
    ]
    if not lists or not all(map(_is_list, lists)):
        raise source.foreign(1, 'expected a list under "conversations:"')
    return [conversation for each in lists for conversation in each.value]


def _text(node: "Node", source: Source) -> str:
    """What was typed, also where YAML sees more in it, as in `Rule one: rest` or `[laughs]`."""
    if isinstance(node.value, str):
        return node.value
    if getattr(node, "flow_style", False):
        return source.tidy[node.start_mark.index : node.end_mark.index]
    if not _is_list(node) and len(node.value) == 1:
        _, rest = node.value[0]
        if isinstance(rest.value, str) or rest.flow_style:
            return " ".join(source.tidy[node.start_mark.index : rest.end_mark.index].split())
    raise source.fault(_line(node), "a turn must be one text, so check the indent or use quotes")


def _is_list(node: "Node") -> bool:
    return node.tag.endswith(":seq")


def _line(node: "Node") -> int:
    return int(node.start_mark.line) + 1
