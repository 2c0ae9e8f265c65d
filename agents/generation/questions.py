"""Agents 5 and 6: generated questions."""

from typing import Any, ClassVar, Literal

from ensemble.parts import Context
from ensemble.text import is_question, sentences
from ensemble.training.lesson import Lesson

from .generator import Generator
from .networks import CopyNetwork, HredNetwork, Network
from .targets import Kind


class Asker(Generator):
    class Settings(Generator.Settings):
        pairs: Literal["next", "swapped"] = "next"

    replier: ClassVar[str]

    def may_say(self, text: str) -> bool:
        return all(map(is_question, sentences(text))) and super().may_say(text)

    @classmethod
    def kind(cls, context: Context) -> Kind:
        settings: Any = context.settings
        pairs: Kind = settings.pairs
        return pairs

    @classmethod
    def starting_point(cls, lesson: Lesson) -> Network:
        """A new question model starts as the reply model, which already knows the language."""
        folder = lesson.sibling(cls.replier) if lesson.fresh else lesson.context.folder
        return cls.architecture.load(folder)


class AskHred(Asker):
    architecture = HredNetwork
    replier = "hred"


class AskCopy(Asker):
    architecture = CopyNetwork
    replier = "copy"
