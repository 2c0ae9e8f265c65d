"""From the dialogue to a prompt, and from a completion to a reply."""

import re
from time import monotonic
from typing import TYPE_CHECKING

from pydantic import Field, HttpUrl, PositiveInt

import ensemble
from ensemble.dialogue import MAX_LENGTH, USER
from ensemble.text import sentences

from .completion import Completion, Messages
from .endpoint import Endpoint

if TYPE_CHECKING:
    from .local import LocalModel

_SPARE = 0.95  # of the time left, so as to give up before the engine does
_THOUGHTS = re.compile(r"(?s)\A(?:.*?</think>|\s*<think>.*)")
_LIST_MARK = re.compile(r"\n\s*\d+\.\Z")
_FINISHED = re.compile(r"""[.!?。！？]["'”’)）」』*]*$""")


class Llm(ensemble.Agent):
    class Settings(ensemble.Settings):
        model: str = Field(min_length=1)
        url: HttpUrl | None = None
        key_env: str | None = None
        system: str = "You are a friendly assistant in a chat. Reply in one to three sentences."
        turns: PositiveInt = 20
        max_tokens: PositiveInt | None = None
        temperature: float | None = Field(None, ge=0, le=2)
        timeout: float = Field(120, gt=0)

    settings: Settings

    def __init__(self) -> None:
        self.model: Endpoint | LocalModel
        if url := self.settings.url:
            options = self.settings.model_dump(
                include={"model", "max_tokens", "temperature"}, exclude_none=True
            )
            self.model = Endpoint(str(url), self.settings.key_env, options)
        else:
            from . import local

            name, most = self.settings.model, self.settings.max_tokens
            resources = self.context.resources
            self.model = local.LocalModel(name, most, self.settings.temperature, resources)

    def respond(self, dialogue: ensemble.Dialogue) -> str:
        seconds = min(_SPARE * (dialogue.deadline - monotonic()), self.settings.timeout)
        return _reply(self.model.complete(self._messages(dialogue), monotonic() + seconds))

    def _messages(self, dialogue: ensemble.Dialogue) -> Messages:
        """Many chat templates demand roles that alternate, from the user's."""
        messages: Messages = []
        for turn in dialogue.turns[-self.settings.turns :]:
            role = "user" if turn.speaker == USER else "assistant"
            if messages and messages[-1]["role"] == role:
                messages[-1]["content"] += "\n" + turn.text
            elif messages or role == "user":
                messages.append({"role": role, "content": turn.text})
        system = self.settings.system
        return [{"role": "system", "content": system}, *messages] if system else messages


def _reply(completion: Completion) -> str:
    """Without a reasoning model's thoughts, or the unfinished end of a reply that was cut off."""
    text = _THOUGHTS.sub("", completion.text).strip()
    is_cut_off = completion.is_cut_off or len(text) > MAX_LENGTH
    if is_cut_off:
        text = text[:MAX_LENGTH].rstrip()
        last = sentences(text)[-1] if text else ""
        text = text if _FINISHED.search(last) else text.removesuffix(last).rstrip()
        text = _LIST_MARK.sub("", text)
    if not text:
        cause = "was cut off before a whole sentence" if is_cut_off else "was empty"
        raise ensemble.EnsembleError(f"the model's reply {cause}")
    return text
