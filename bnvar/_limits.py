"""The limits of size, listed in docs/how-to/tables.md. Each is checked before a large allocation."""

COLUMNS = 5_000
ROWS = 50_000_000
CELLS = 1_000_000_000
CASES = 999_999_999
"""Of a table of frequencies: NumPy draws from no larger hypergeometric distribution."""
WRITTEN_OUT = 1_000_000
"""The same, where each case needs a row of its own."""
LEVELS = 65_535
REPLICATES = 1_000_000
DENSE_CELLS = 200_000_000
"""Of any one dense result, such as Σ: 1.6 GB of floats."""


def require_dense(rows: int, columns: int, what: str) -> None:
    if rows * columns > DENSE_CELLS:
        raise ValueError(
            f"{what} would have {rows:,} × {columns:,} cells, and the limit is {DENSE_CELLS:,}. Edges that "
            'never vary add only zeros: keep the others with select("varying"), or name fewer edges.'
        )
