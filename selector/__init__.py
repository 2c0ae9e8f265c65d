"""Selectors: the paper's neural response selection, its two baselines, and random choice."""

import ensemble


@ensemble.hookimpl
def register_selectors(register: ensemble.Register) -> None:
    register("nrs", f"{__name__}.nrs:Nrs")
    register("cosine", f"{__name__}.cosine:Cosine")
    register("cosine-context", f"{__name__}.cosine:ContextCosine")
    register("random", f"{__name__}.random:RandomChoice")
