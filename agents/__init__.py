"""The selection paper's agents (section 7.1)."""

import ensemble


@ensemble.hookimpl
def register_agents(register: ensemble.Register) -> None:
    register("aiml", f"{__name__}.aiml.agent:Aiml")
    register("retrieval", f"{__name__}.retrieval.replies:Retrieval")
    register("ask-retrieval", f"{__name__}.retrieval.questions:AskRetrieval")
    register("hred", f"{__name__}.generation.replies:Hred")
    register("copy", f"{__name__}.generation.replies:Copy")
    register("ask-hred", f"{__name__}.generation.questions:AskHred")
    register("ask-copy", f"{__name__}.generation.questions:AskCopy")
