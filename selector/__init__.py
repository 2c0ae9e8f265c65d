"""Selectors: the paper's neural response selection, and its two baselines."""

import ensemble


@ensemble.hookimpl
def register_selectors(register: ensemble.Register) -> None:
    register("nrs", f"{__name__}.nrs:Nrs")
    register("cosine", f"{__name__}.cosine:Cosine")
    register("cosine-context", f"{__name__}.cosine:ContextCosine")
