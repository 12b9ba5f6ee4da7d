"""What was asked of a Dataset and what it did, as JSON for the saved file and in words for a paper."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from bnvar._data.groups import FEW_PEOPLE, block_length
from bnvar._display import count
from bnvar._errors import joined, listing
from bnvar._labels import from_json, to_json

if TYPE_CHECKING:
    from bnvar._data.preparing import Preparation

Record = dict[str, Any]


def record_of(made: Preparation) -> Record:
    options, columns = made.options, made.variables
    people = 0 if made.people is None else len(set(made.people.tolist()))
    series = options.time is not None
    return {
        "options": {name: _plain(value) for name, value in options.given().items()},
        "chosen": options.choose,
        "rows_read": made.rows_read,
        "rows": len(made.rows),
        "gaps": sum(column.gaps for column in columns),
        "ranked": [str(column.label) for column in columns if column.ordinal and not column.copied],
        "scale_items": [str(c.label) for c in columns if c.ordinal and c.scale_item and not c.copied],
        "binned": [str(column.label) for column in columns if column.binned and not column.copied],
        "columns": sum(not column.copied for column in columns),
        "people": people,
        "block": block_length(len(made.rows)) if series and people < FEW_PEOPLE else 0,
        "covariates": [[str(c.label), c.coded and not c.ordinal] for c in made.covariates],
    }


def _plain(value: Any) -> Any:
    """A tuple of labels as a list, and a dict by label as {"pairs": [[label, value], ...]}."""
    if isinstance(value, Mapping):
        return {"pairs": [[_label(key), _plain(one)] for key, one in value.items()]}
    return [_label(one) for one in value] if isinstance(value, tuple) else _label(value)


def _label(label: object) -> Any:
    try:
        return to_json(label)
    except ValueError:  # it may be that of a dropped column, which need not stop the result from being saved
        return str(label)


def options_of(record: Record) -> dict[str, Any]:
    """The arguments of `Dataset` that differed from their defaults."""

    def read(value: Any) -> Any:
        if isinstance(value, dict) and "pairs" in value:
            return {from_json(key): read(one) for key, one in value["pairs"]}
        return [from_json(one) for one in value] if isinstance(value, list) else from_json(value)

    return {name: read(value) for name, value in record["options"].items()}


def choices(record: Record | None) -> list[str]:
    """What `suited` decided that the user had not."""
    if not record or not record["chosen"]:
        return []
    return [
        *(_order(record) if "ordinal" not in record["options"] else []),
        *(_gaps(record) if "missing" not in record["options"] else []),
    ]


def sentences(record: Record | None, *, resampled: bool = True) -> list[str]:
    """All that was done to the table and that a reader must know, for a paragraph on methods."""
    if not record:
        return []
    options, found = options_of(record), []
    if codes := options.get("missing_codes"):
        every = (
            dict.fromkeys(c for some in codes.values() for c in some) if isinstance(codes, dict) else codes
        )
        found.append(f"Cells that held {listing(every).replace(' and ', ' or ')} were taken as missing.")
    if lost := record["rows_read"] - record["rows"]:
        why = "missing cells or an incomplete past" if "time" in options else "missing cells"
        found.append(
            f"Of {count(record['rows_read'], 'row')}, {lost:,} with {why} {'were' if lost > 1 else 'was'} "
            "left out."
        )
    if options.get("missing") == "level":
        found.append("In discrete columns, a missing cell was taken as a level of its own.")
    found += [*_gaps(record), *_order(record)]
    if covariates := record["covariates"]:
        terms = ", ".join(
            f"{label} ({'by level' if by_level else 'linearly'})" for label, by_level in covariates
        )
        found.append(f"Each column was replaced by its residuals from a regression on {terms}.")
    if record["binned"]:
        found.append(f"{_some(record['binned'], record)} cut into levels at the quantiles.")
    if "time" in options:
        found.append(
            f"The rows were ordered by {options['time']}, and each column that changes was copied at "
            f"{count(options.get('lags', 1), 'lag')}; the copies took no parents."
        )
    if record["block"] and resampled:
        found.append(f"Resamples were made of blocks of {record['block']} successive rows.")
    if record["people"]:
        drawn = "" if record["block"] or not resampled else ", which were resampled whole"
        found.append(
            f"The rows fell into {record['people']:,} clusters by {options['cluster']}{drawn}. The evidence "
            "for each edge was discounted by its design effect."
        )
    return found


def shape(record: Record | None) -> str:
    """What simulated tables share with the real one, as a clause to follow "of the same size"."""
    shared = [
        name
        for name, present in (
            ("gaps", record and record["gaps"]),
            ("ranks", record and record["ranked"]),
            ("clusters", record and record["people"]),
            ("lagged columns", record and "time" in record["options"]),
        )
        if present
    ]
    return f", with the real table's {joined(shared)}," if shared else ""


def _gaps(record: Record) -> list[str]:
    if not record["gaps"]:
        return []
    return [
        f"Rows with gaps were kept ({count(record['gaps'], 'missing cell')}), assuming that whether a cell "
        "is missing depends only on cells that are not."
    ]


def _order(record: Record) -> list[str]:
    if not record["ranked"]:
        return []
    how = "the normal scores of the ranks"
    if record["options"].get("ordinal_as") == "polychoric":
        how = "polychoric correlations"
    items = len(record["scale_items"])
    among = f", among them {count(items, 'item')} on a scale" if 0 < items < len(record["ranked"]) else ""
    return [f"{_some(record['ranked'], record)} taken as ordinal, by {how}{among}."]


def _some(labels: list[str], record: Record) -> str:
    if len(labels) == record["columns"]:
        return f"All {len(labels):,} columns were"
    return (
        f"The column {labels[0]!r} was" if len(labels) == 1 else f"The columns {listing(labels, most=5)} were"
    )
