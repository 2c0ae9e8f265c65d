"""An agent that asks a large language model."""
