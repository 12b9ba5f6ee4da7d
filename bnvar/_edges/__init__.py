"""Graphs as indicators of edges: the arrays behind an ensemble, without its labelled methods."""
