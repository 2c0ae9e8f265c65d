"""Measuring whether a bot's selector beats its baselines and its best agent."""
