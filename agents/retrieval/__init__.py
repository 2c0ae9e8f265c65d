"""Agents 2 and 7: replies and questions found in a corpus."""
