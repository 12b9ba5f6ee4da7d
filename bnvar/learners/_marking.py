"""DAGs read as partial ancestral graphs (PAGs), which allow for hidden common causes."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from bnvar._graphs import ARROWHEAD, BACKWARD, CIRCLE, FORWARD, TAIL, Graphs, arrow_of, mirrored
from bnvar._kernels.searches.marking import DOUBTED, INTO_HEAD, INTO_TAIL, SEPARATED, VISIBLE, examine
from bnvar._models.base import Model
from bnvar._models.experiments import moved_by_experiments
from bnvar._models.sample import Sample
from bnvar.learners._equivalence import cpdags
from bnvar.learners._knowledge import Knowledge

PENALTIES = {"continuous": 0.4, "mixed": 0.35, "discrete": 0.3}
"""Against BIC's. They are light, so that a pair counts as separated only if next to nothing is left."""


def stated(knowledge: Knowledge) -> Knowledge:
    """Without what a model cannot express, which says nothing of causes."""
    return replace(knowledge, continuous=())


def pags(graphs: Graphs, knowledge: Knowledge, model: Model, whole: Sample) -> Graphs:
    """An edge whose ends the `whole` table separates is left with no marks."""
    columns, back, directed = whole.table.columns, graphs.marks == BACKWARD, arrow_of(graphs.marks) != 0
    tails, heads = ends = np.where(back, graphs.ends()[::-1], graphs.ends())
    compelled = arrow_of(cpdags(graphs, stated(knowledge)).marks) != 0
    criterion = model.criterion(whole, next(iter(model.scores)), penalty=PENALTIES[columns.kind])
    flags = examine(criterion, graphs.owners, whole.order.argsort()[ends], directed, compelled)
    at_tail = np.select(
        [flags & INTO_TAIL > 0, flags & (VISIBLE | DOUBTED) == VISIBLE], [ARROWHEAD, TAIL], CIRCLE
    )
    marks = 4 * at_tail + np.where(compelled | (flags & INTO_HEAD > 0), ARROWHEAD, CIRCLE)
    if whole.table.regimes is not None:
        moved = moved_by_experiments(whole.table)
        marks = np.select([moved[tails, heads], moved[heads, tails]], [FORWARD, BACKWARD], marks)
    required = np.isin(tails.astype(int) * graphs.n + heads, knowledge.required)
    marks = np.select([required & directed, ~required & (flags & SEPARATED > 0)], [FORWARD, 0], marks)
    return graphs.marked(np.where(back, mirrored(marks), marks))
