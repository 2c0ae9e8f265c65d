"""Bundled plugins beyond the paper's agents and selectors belong here. There are none yet."""
