"""Agent 1: replies from AIML rules."""
