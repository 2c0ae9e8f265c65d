"""One turn: annotate, ask the agents, score their candidates, say the best."""
