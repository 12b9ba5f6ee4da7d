"""Searches for graphs. They see the data only through `contract.Criterion`."""
