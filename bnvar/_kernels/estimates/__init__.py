"""What the criteria are given where a table has gaps or ordinal columns."""
