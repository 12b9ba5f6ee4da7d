"""Bayesian networks with their parameters: fitting them, and drawing rows from them."""
