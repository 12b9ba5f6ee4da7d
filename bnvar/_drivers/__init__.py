"""The calls that drive a whole piece of work: they run replicates, make results, and keep their files."""
