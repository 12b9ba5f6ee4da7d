"""The exceptions that end a run early. Each holds the work that was finished."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bnvar._results.comparison import Comparison
    from bnvar._results.ensemble import Ensemble
    from bnvar._results.groups import GroupComparison


class ReplicateError(RuntimeError):
    """A learner raised on replicate number `replicate`. `ensemble` holds the ones before it, if any."""

    comparison: Comparison | GroupComparison | None = None  # all that a comparison had finished

    def __init__(self, message: str, *, replicate: int = 0, ensemble: Ensemble | None = None) -> None:
        super().__init__(message)
        self.replicate = replicate
        self.ensemble = ensemble


class Interrupted(KeyboardInterrupt):
    """A run was interrupted. `ensemble` holds the replicates that were finished, if any."""

    comparison: Comparison | GroupComparison | None = None  # all that a comparison had finished

    def __init__(self, message: str, *, ensemble: Ensemble | None = None) -> None:
        super().__init__(message)
        self.ensemble = ensemble
