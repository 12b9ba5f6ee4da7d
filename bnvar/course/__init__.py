"""The course: its copies for students and instructors, and the checks of its exercises."""

from bnvar.course._checking import Incorrect
from bnvar.course._copies import copy, names
from bnvar.course._exercises import check

__all__ = ["Incorrect", "check", "copy", "names"]
