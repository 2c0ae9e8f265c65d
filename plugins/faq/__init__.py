"""An agent that gives approved answers, word for word."""
