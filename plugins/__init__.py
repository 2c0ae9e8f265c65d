"""Bundled plugins beyond the paper's seven agents."""

import ensemble


@ensemble.hookimpl
def register_agents(register: ensemble.Register) -> None:
    register("faq", f"{__name__}.faq.agent:Faq", ask="first", optional=True)
    register("llm", f"{__name__}.llm.agent:Llm", optional=True)


@ensemble.hookimpl
def register_annotators(register: ensemble.Register) -> None:
    register("speech-acts", f"{__name__}.acts.tagger:SpeechActs")
