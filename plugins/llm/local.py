"""A transformers chat model, run in this process."""

from threading import Lock
from time import monotonic
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.utils import logging

from ensemble import BotError, EnsembleError
from ensemble.errors import describe
from ensemble.resources.device import has_fast_bfloat16, pick_device
from ensemble.resources.shared import Resources

from .completion import Completion, Messages

_TOKENS = 128


class LocalModel:
    def __init__(
        self, name: str, max_tokens: int | None, temperature: float | None, resources: Resources
    ) -> None:
        logging.disable_progress_bar()
        device = pick_device(resources.device)
        precision = torch.bfloat16 if has_fast_bfloat16(device) else torch.float32
        try:
            with resources.task(f"Loading {name}"):
                self._tokenizer: Any = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
                model: Any = AutoModelForCausalLM.from_pretrained(
                    name, dtype=precision, use_safetensors=True, trust_remote_code=False
                )
        except Exception as error:
            cause = describe(error)
            raise BotError(f"Cannot load '{name}', and no url is set for it ({cause}).") from error
        if not self._tokenizer.chat_template:
            raise BotError(f"'{name}' is not a chat model: it has no chat template.")
        self._model = model.to(device)
        sampling = {"temperature": temperature} if temperature else {}
        self._options = {"max_new_tokens": max_tokens or _TOKENS, "do_sample": bool(sampling)}
        self._options |= sampling  # type: ignore[arg-type]
        self._lock = Lock()

    def complete(self, messages: Messages, end: float) -> Completion:
        if not self._lock.acquire(timeout=max(end - monotonic(), 0)):
            raise EnsembleError("the model was busy with other conversations")
        try:
            prompt = self._tokenizer.apply_chat_template(
                messages, add_generation_prompt=True, return_dict=True, return_tensors="pt"
            ).to(self._model.device)
            output = self._model.generate(**prompt, **self._options, max_time=end - monotonic())
            written = output[0, prompt["input_ids"].shape[1] :].tolist()
            text = self._tokenizer.decode(written, skip_special_tokens=True)
        finally:
            self._lock.release()
        ends = self._model.generation_config.eos_token_id
        return Completion(text, written[-1] not in (ends if isinstance(ends, list) else [ends]))
