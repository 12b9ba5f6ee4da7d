"""The released manual's example of a learner imports `correlation` from here."""

from bnvar.learners._evaluation import correlation

__all__ = ["correlation"]
