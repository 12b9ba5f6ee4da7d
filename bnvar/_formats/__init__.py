"""A network in the file formats of other programs."""
