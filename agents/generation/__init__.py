"""Agents 3 to 6: networks that write a reply or a question, word by word."""
