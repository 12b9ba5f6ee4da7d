"""What was asked of a Dataset and what it did, as JSON for the saved file and in words for a paper."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd

from bnvar._citations import cite
from bnvar._data.clusters import FEW_PEOPLE, block_length
from bnvar._data.cycles import described
from bnvar._data.options import Recognised
from bnvar._data.preparing import Preparation
from bnvar._data.table import Table
from bnvar._display import count
from bnvar._errors import joined
from bnvar._labels import from_json, to_json

Record = dict[str, Any]


def record_of(made: Preparation, *, ranks: bool) -> Record:
    """Every option is written out, so that a later change of a default leaves a saved run as it is."""
    options, columns = made.options, made.variables
    people, rows = 0 if made.rows.people is None else len(np.unique(made.rows.people)), len(made.rows)
    own = [column for column in columns if not column.lagged]
    return {
        "options": _fields(options),
        "recognised": _fields(made.recognised),
        "ranks": ranks,
        "source": made.source,
        "copies": made.copies,
        "rows_read": len(made.raw.table),
        "weightless": made.rows.weightless,
        "rows": len(np.unique(made.rows.places)) if options.has("frequencies") else rows,
        "cases": made.rows.worth,
        "censored": [[str(c.label), c.censored] for c in own if c.censored],
        "gaps": sum(int(pd.isna(column.values).sum()) for column in columns),
        "ranked": [str(column.label) for column in own if column.ordinal],
        "scale_items": [str(column.label) for column in own if column.ordinal and column.scale_item],
        "binned": [str(column.label) for column in own if column.binned],
        "columns": len(own),
        "people": people,
        "block": block_length(rows) if options.time is not None and people < FEW_PEOPLE else 0,
        "covariates": [[str(c.label), c.coded and not c.ordinal] for c in made.covariates],
    }


def of_part(record: Record, table: Table) -> Record:
    """With the counts of the rows and columns that are used."""
    labels = {str(label) for label in table.columns.labels}
    part: Record = {k: [v for v in record[k] if v in labels] for k in ("ranked", "scale_items", "binned")}
    part |= {"gaps": int(table.missing().sum()), "people": 0}
    if table.clusters is not None and table.clusters.people is not None:
        part["people"] = int(table.clusters.people.max()) + 1
    return record | part | {"columns": len(labels) - sum(map(len, table.columns.design.lags.values()))}


def _fields(values: Any) -> dict[str, Any]:
    return {field.name: _plain(getattr(values, field.name)) for field in fields(values)}


def _plain(value: Any) -> Any:
    """A tuple of labels as a list, and a dict by label as {"pairs": [[label, value], ...]}."""
    if isinstance(value, Mapping):
        return {"pairs": [[_label(key), _plain(one)] for key, one in value.items()]}
    return [_label(one) for one in value] if isinstance(value, tuple | list) else _label(value)


def _label(label: object) -> Any:
    try:
        return to_json(label)
    except ValueError:  # it may be that of a dropped column, which need not stop the result from being saved
        return str(label)


def _read(value: Any) -> Any:
    if isinstance(value, dict) and "pairs" in value:
        return {from_json(key): _read(one) for key, one in value["pairs"]}
    return [from_json(one) for one in value] if isinstance(value, list) else from_json(value)


def options_of(record: Record) -> dict[str, Any]:
    """The arguments of `Dataset`."""
    return {name: _read(value) for name, value in record["options"].items()}


def recognised_of(record: Record) -> Recognised:
    return Recognised(**{name: _read(value) for name, value in record["recognised"].items()})


def choices(record: Record | None) -> list[str]:
    """What was done about missing cells and ranks, which no warning tells."""
    return [*_ordinal(record), *_missing(record)] if record else []


def sentences(record: Record | None, *, resampled: bool = True) -> list[str]:
    """All that was done to the table and that a reader must know, for a paragraph on methods."""
    if not record:
        return []
    options, recognised, found = options_of(record), recognised_of(record), []
    given = options["missing_codes"] or []
    places: dict[tuple[Any, ...], list[Any]] = defaultdict(list)  # the columns that have each set of codes
    if isinstance(given, list):
        places[tuple(given)], given = [], {}
    for label, codes in [*given.items(), *recognised.missing_codes.items()]:
        places[tuple(codes)].append(label)
    for codes, labels in places.items():
        if codes:
            where = f" of {_every(labels)}" if labels else ""
            found.append(f"Cells{where} that held {' or '.join(map(repr, codes))} were taken as missing.")
    if recognised.absurd:
        outliers = "values 100 times as far from the median as any other"
        found.append(f"In {_every(recognised.absurd)}, {outliers} were taken as missing.")
    if record["copies"]:
        found.append(f"Of {record['rows_read']:,} rows, {record['copies']:,} were copies, and were left out.")
    found += _rows(record, options)
    if (label := options["interventions"]) is not None:
        found.append(
            f"The column {label!r} gave the variables that were set in each row. Each variable's score left "
            "out the rows in which it was set, and graphs counted as equivalent only if no experiment told "
            f"them apart {cite('cooper1999')}."
        )
    distinct = record["rows_read"] - record["copies"] - record["weightless"]
    if lost := distinct - record["rows"]:
        why = "missing cells" if options["time"] is None else "missing cells or an incomplete past"
        verb = "were" if lost > 1 else "was"
        found.append(f"Of {count(distinct, 'row')}, {lost:,} with {why} {verb} left out.")
    if options["missing"] == "level":
        found.append("In discrete columns, a missing cell was taken as a level of its own.")
    found += [*_cells(record, options, recognised), *_missing(record), *_ordinal(record)]
    if covariates := record["covariates"]:
        terms = ", ".join(f"{label} ({'by level' if coded else 'linearly'})" for label, coded in covariates)
        found.append(f"Each column was replaced by its residuals from a regression on {terms}.")
    if recognised.cycles:
        harmonics = joined([f"{number}" for _, number in recognised.cycles])
        found.append(
            f"The series showed {described(recognised.cycles)}. It was taken out of the numeric columns by "
            f"harmonic regression (of order {harmonics}), and its phase was a node if any levels followed it."
        )
    if record["binned"]:
        found.append(f"{_some(record['binned'], record)} cut into levels at the quantiles.")
    if (time := options["time"]) is not None:
        order = "taken to be in order of time" if time is True else f"ordered by {time}"
        copied = f"each column that changes was copied at {count(options['lags'] or 1, 'lag')}"
        found.append(f"The rows were {order}, and {copied}; the copies took no parents.")
    if record["block"] and resampled:
        found.append(f"Resamples were made of blocks of {record['block']} successive rows.")
    if record["people"]:
        drawn = "" if record["block"] or not resampled else ", which were resampled whole"
        found.append(
            f"The rows fell into {record['people']:,} clusters by {options['cluster']}{drawn}. The evidence "
            "for each edge was discounted by its design effect."
        )
    return found


def _rows(record: Record, options: dict[str, Any]) -> list[str]:
    """What a row stands for."""
    if options["rows"] is not None:
        return [
            f"Only a matrix of correlations or covariances was at hand, from {options['rows']:,} cases. "
            "Normal cases with exactly that matrix took their place, so normality and straight relations "
            "were assumed, and could not be checked."
        ]
    if (label := options["frequencies"]) is not None:
        return [f"Each row stood for as many cases as {label!r} gave, {record['cases']:,} in all."]
    if (label := options["weights"]) is None or label is False:
        return []
    return [
        f"All counts and moments were weighted by the sampling weights in {label!r}. The evidence was that "
        f"of the effective sample size {cite('kish1965')}, {record['cases']:,}, and was discounted further "
        "for columns whose extreme values had large weights.",
        *([f"Rows with no weight ({record['weightless']:,}) were left out."] if record["weightless"] else []),
    ]


def _cells(record: Record, options: dict[str, Any], recognised: Recognised) -> list[str]:
    """What took the place of dummies, counts and censored values."""
    found = [f"{_every(some)} were read as the levels of {v!r}." for v, some in recognised.dummies.items()]
    if isinstance(counted := options["counts"], list):
        found.append(
            f"The counts in {_every(counted)} were replaced by log abundances, each drawn given its "
            "count and the estimated depth of its sample, under a Poisson mixture fitted to its column."
        )
    for time, (status, *events) in (options["survival"] or {}).items():
        found.append(
            f"{time!r} was the time to an event, and censored unless {status!r} was {_every(events)}."
        )
    if censored := [f"{number:,} in {label!r}" for label, number in record["censored"]]:
        found.append(
            f"Censored values ({joined(censored)}) were drawn once, beyond their limits, from a regression "
            "of normal scores on the other columns, and the evidence was discounted for the information "
            "lost."
        )
    return found


def share_of_events(record: Record | None, label: Hashable) -> float | None:
    """Among the cases, if this column is a time to an event."""
    if not record or label not in (options_of(record)["survival"] or ()):
        return None
    return 1 - dict(record["censored"]).get(str(label), 0) / max(record["rows"], record["cases"])


def noun(record: Record | None) -> str:
    """For what is resampled."""
    options = record["options"] if record else {}
    return "rows" if options.get("frequencies") is None and options.get("rows") is None else "cases"


def shape(record: Record | None) -> str:
    """What simulated tables share with the real one, as a clause to follow "of the same size"."""
    if not record:
        return ""
    present = {"missing values": record["gaps"], "ranks": record["ranked"], "clusters": record["people"]}
    present["weights"] = record["options"]["weights"] not in (None, False)
    present["interventions"] = record["options"]["interventions"] is not None
    present["lagged columns"] = record["options"]["time"] is not None
    shared = [name for name in present if present[name]]
    return f", with the real table's {joined(shared)}," if shared else ""


def _missing(record: Record) -> list[str]:
    kept = f"Incomplete rows were kept ({count(record['gaps'], 'missing cell')})"
    return (
        [f"{kept}, assuming that values are missing at random {cite('rubin1976')}."] if record["gaps"] else []
    )


def _ordinal(record: Record) -> list[str]:
    if not record["ranked"]:
        return []
    how = f"the normal scores of the ranks {cite('liu2009')}"
    if record["options"]["ordinal_as"] == "polychoric" or record["recognised"]["polychoric"]:
        how = f"polychoric correlations {cite('olsson1979')}"
    items = len(record["scale_items"])
    among = f", among them {count(items, 'item')} on a scale" if 0 < items < len(record["ranked"]) else ""
    return [f"{_some(record['ranked'], record)} taken in rank order, by {how}{among}."]


def _some(labels: list[str], record: Record) -> str:
    if len(labels) == record["columns"]:
        return f"All {len(labels):,} columns were"
    listed = _every(labels)
    return f"The column {listed} was" if len(labels) == 1 else f"The columns {listed} were"


def _every(labels: Iterable[object]) -> str:
    return joined([repr(label) for label in labels])
