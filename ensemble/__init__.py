"""A chatbot made of many agents and a selector that picks among their replies."""

from .dialogue import Act, Dialogue, Turn
from .engine.bot import Bot, load
from .engine.conversation import Conversation
from .errors import BotError, EnsembleError, MessageError
from .parts import Agent, Annotator, Final, Selector, Settings, Tagger
from .plugins.hooks import Register, hookimpl
from .reply import Candidate, Failure, Reply

__all__ = [
    "Act",
    "Agent",
    "Annotator",
    "Bot",
    "BotError",
    "Candidate",
    "Conversation",
    "Dialogue",
    "EnsembleError",
    "Failure",
    "Final",
    "MessageError",
    "Register",
    "Reply",
    "Selector",
    "Settings",
    "Tagger",
    "Turn",
    "hookimpl",
    "load",
]
