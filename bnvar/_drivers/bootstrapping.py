"""The bootstrap: from a table to an ensemble."""

from __future__ import annotations

import os
from typing import Any

from bnvar._checks import replicate_count
from bnvar._files.checkpoint import Checkpoint
from bnvar._results.ensemble import Ensemble, complete
from bnvar._results.run import Run
from bnvar._running.runner import Runner
from bnvar._running.settings import settings_for
from bnvar._running.source import Source
from bnvar.learners._catalogue import as_learner


def bootstrap(
    data: Any,
    learner: Any = "hc",
    *,
    replicates: int = 200,
    sample_size: int | None = None,
    resampling: str = "nonparametric",
    model: Any = None,
    seed: int | None = None,
    workers: int | None = None,
    executor: Any = None,
    checkpoint: str | os.PathLike[str] | None = None,
    progress: bool | None = None,
) -> Ensemble:
    """Learn a network from each of many resamples of the table.

    Replicate b depends only on the data, the learner, the resampling, the seed and b.

    Parameters
    ----------
    data : Dataset, or anything that `Dataset` takes
        None if there is a `model`.
    learner : str, Learner, pgmpy estimator or function
        A short name such as "hc" or "pc", an object from `bnvar.learners`, or your own.
    replicates : int
        How many networks to learn.
    sample_size : int, optional
        Rows in each resample. By default the table's, or half of them for "subsample" and "halves".
    resampling : str
        "nonparametric" (rows with replacement), "subsample" (without), "halves" (subsamples in disjoint
        pairs) or "parametric" (simulated from `model`).
    model : pgmpy network or DAG, optional
        What to simulate from. By default a network found by hill climbing, and fitted on the table.
    seed : int, optional
        Without one, a seed is drawn and recorded.
    workers : int, optional
        The number of cores, all by default.
    executor : dask.distributed.Client or concurrent.futures.Executor, optional
        Where to run the replicates.
    checkpoint : path, optional
        A file that is kept up to date, and from which the same call resumes.
    progress : bool, optional
        Forces the bar on or off. By default it shows after two seconds.

    Returns
    -------
    Ensemble

    References
    ----------
    Friedman, N., Goldszmidt, M. and Wyner, A. (1999). Data analysis with Bayesian networks: a bootstrap
    approach. Uncertainty in Artificial Intelligence 15, 196–201.

    Scutari, M. (2009). Structure variability in Bayesian networks. arXiv:0909.1685.

    Examples
    --------
    >>> import bnvar
    >>> ensemble = bootstrap(bnvar.examples.sample("asia", rows=1000, seed=0), "hc", replicates=50, seed=0)
    >>> ensemble.probability([("smoke", "bronc")])
    1.0
    """
    chosen, total, runner = as_learner(learner), replicate_count(replicates), Runner(workers, executor)
    source, file = Source.of(data, model).for_learners(chosen), Checkpoint(checkpoint)
    settings = settings_for(source, chosen, sample_size, resampling, file.seed(seed))
    if not file.saved:
        settings._require_sound()
    return complete(Run(source, settings), total, runner, file, progress)
