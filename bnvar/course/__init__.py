"""The seven-notebook course: its copies for students and instructors, and the checks of its exercises."""

from bnvar.course._checking import Incorrect, check
from bnvar.course._copies import copy, names

__all__ = ["Incorrect", "check", "copy", "names"]
