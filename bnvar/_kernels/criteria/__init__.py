"""Scores and tests. Each keeps its data and its scratch in a state of its own."""
