"""SPSS, Stata and SAS files, which say more about a column than its cells do."""

from __future__ import annotations

import re
import struct
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyreadstat

from bnvar._data.column import Declared
from bnvar._data.dates import DAY, are_durations, since, words_of
from bnvar._data.interpreting import MOST_CODES

_SAS_DATE = re.compile(
    r"(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|DATE|DAY|DOWNAME|JULDAY|JULIAN|MONNAME|MONTH|MONYY|QTRR?"
    r"|WEEK(DAT[EX]|DAY|[UVW])|WORDDAT[EX]|YEAR|YYMON|YYWEEK[UVW]|(B|E|IS)8601DA|MINGUO|NENGO|NLDATE\w*"
    r"|EURDF(DD|DE|DN|DWN|MN|MY|WDX|WKX)"
)
_SAS_DATETIME = re.compile(
    r"DATETIME|DATEAMPM|MDYAMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|(B|E|IS)8601(D[NTXZ]|LX)|NLDATM\w*|EURDFDT"
)
_SAS_CLOCK = re.compile(r"TOD|TIMEAMPM|(B|E|IS)8601(T[MXZ]|LZ)|NLTIM(E|AP)")
_SPSS_DATE = re.compile(r"[AEJS]?DATE|DATETIME|YMDHMS|MOYR|QYR|WKYR")
_STATA_FORMAT = re.compile(r"%-?(?:t([cCdwmqhb])|d)(.*)")
_QUANTITY_NAME = re.compile(
    r"\b(age|alter|edad|income|salary|wage|weight|height|bmi|score|total|sum|count|number of|num|n|amount"
    r"|size|(year|month|week|day|hour|minute)s|year|educ(ation)?)\b"
)
_CODE_NAME = re.compile(
    r"\b(code|region|country|state|province|county|district|city|site|cent(er|re)|hospital|school|occupation"
    r"|industry|diagnosis|religion|ethnicity|language|party|brand|type|group|category)$"
)


def read_statistical(
    path: Path, encoding: str | None, require_width: Callable[[int], None]
) -> tuple[pd.DataFrame, dict[str, Declared], str | None]:
    """With the column that it is weighted by. The codes that it declares missing come as missing values."""
    suffix = path.suffix.lower()
    read, timed = _READERS[suffix]
    how = {} if suffix == ".por" else {"encoding": encoding}  # a portable file has its own character table
    require_width(read(path, metadataonly=True, **how)[1].number_columns or 0)
    cells, about = read(path, disable_datetime_conversion=True, **how)  # it knows only some of the formats
    table = pd.DataFrame(cells).infer_objects()
    table.index += 1
    numeric = [name for name in table if table[name].dtype.kind in "iuf"]
    nominal = [name for name in numeric if about.variable_measure.get(name) == "nominal"]
    # SPSS calls every new variable nominal, so that counts only in a file whose measures were set.
    measured = len(nominal) < len(numeric) and not any((table[name] % 1).any() for name in nominal)
    declared = {}
    for name in table:
        own = Declared(dict(about.variable_value_labels.get(name, {})), about.variable_measure.get(name, ""))
        if name in numeric:
            numbers = table[name].to_numpy(float)
            if (times := timed(name, about.original_variable_types.get(name) or "", numbers)) is not None:
                table[name], own = times, Declared(dated=times.dtype.kind == "f")
            elif name in nominal:
                own = own._replace(coded=_are_codes(name, numbers[~np.isnan(numbers)], own, measured))
        declared[name] = own
    return table, declared, _weight(path, about) if suffix in (".sav", ".zsav") else None


def _weight(path: Path, about: Any) -> str | None:
    """pyreadstat does not pass it on. The header has its number among the records of the variables."""
    numeric = [name for name in about.column_names if about.readstat_variable_types[name] != "string"]
    with path.open("rb") as file:
        header = file.read(176)
        order, found = "<" if header[64] else ">", 0  # the layout code is 2 or 3
        for _ in range(struct.unpack(f"{order}i", header[76:80])[0]):
            width, labelled, missing = struct.unpack(f"{order}4x3i16x", file.read(32))
            label = struct.unpack(f"{order}i", file.read(4))[0] if labelled else 0
            file.seek(-(-label // 4) * 4 + 8 * abs(missing), 1)
            found += width == 0
    return numeric[found - 1] if found else None


def _are_codes(name: str, numbers: np.ndarray, declared: Declared, measured: bool) -> bool:
    """Whether a nominal column is so on purpose, though it has many values."""
    codes, words = np.unique(numbers), words_of(name)
    if len(codes) <= MOST_CODES or (codes % 1).any():
        return False
    if 2 * sum(code in declared.labels for code in codes) > len(codes):
        return True
    if 3 * len(codes) > len(numbers):
        return False
    if _CODE_NAME.search(words):
        return True
    steps = np.diff(codes)
    counted = codes[0] == 0 or codes[0] % 100 == 1  # codes start at 0, 1 or 101, and ages at 18
    rating, run = codes[0] == 0 and codes[-1] == 10, np.median(steps) == steps.min()
    quantity = _QUANTITY_NAME.search(words) or rating or (run and (steps.min() > 1 or not counted))
    return measured and not quantity


# Each of these gives a column's dates, times of day or durations, or None if its format shows none.
# Floats count periods that the calendar does not have, such as weeks that start anew each year.


def _spss(name: str, form: str, seconds: np.ndarray) -> np.ndarray | None:
    kind = form.rstrip("0123456789.")
    if _SPSS_DATE.fullmatch(kind):
        dates = since("1582-10-14", seconds)
        return _weeks(dates) if kind == "WKYR" else dates
    if kind in ("TIME", "DTIME", "MTIME"):  # by definition intervals, though TIME also serves for the clock
        return _hours(seconds, kind != "TIME" or are_durations(name, seconds, presumed=True))
    return None


def _weeks(dates: np.ndarray) -> np.ndarray:
    """SPSS starts week 1 on 1 January. A year has a 53rd week only if the column has one."""
    calendar = pd.DatetimeIndex(dates)
    weeks = (calendar.day_of_year.to_numpy(float) - 1) / 7
    if (weeks % 1 > 0).any():
        return dates
    return calendar.year.to_numpy(float) * (53 if (weeks == 52).any() else 52) + weeks


def _stata(name: str, form: str, numbers: np.ndarray) -> np.ndarray | None:
    if not (found := _STATA_FORMAT.fullmatch(form)):
        return None
    unit, shown = found[1] or "d", found[2]
    if unit in "cC":  # the leap seconds of %tC shift a time by half a minute at most
        seconds = numbers / 1000
        if shown and not re.search("[CYJND]|[Mm]on|[cyjnd]{2}", shown) and not (seconds > 365 * DAY).any():
            return _hours(seconds, are_durations(name, seconds, presumed=False))
        return since("1960-01-01", seconds)
    if unit == "d":
        return since("1960-01-01", DAY * numbers)
    if unit in "mqh":
        months = (numbers * {"m": 1, "q": 3, "h": 6}[unit]).astype("timedelta64[M]")
        return (np.datetime64("1960-01") + months).astype("datetime64[s]")
    return numbers


def _sas(name: str, form: str, numbers: np.ndarray) -> np.ndarray | None:
    kind = form.upper().rstrip("0123456789.")
    if _SAS_DATE.fullmatch(kind):
        return since("1960-01-01", DAY * numbers)
    if _SAS_DATETIME.fullmatch(kind):
        return since("1960-01-01", numbers)
    if _SAS_CLOCK.fullmatch(kind):
        return _hours(numbers, False)
    if kind in ("TIME", "HHMM", "HOUR", "MMSS"):
        return _hours(numbers, kind == "MMSS" or are_durations(name, numbers, presumed=False))
    return None


def _hours(seconds: np.ndarray, elapsed: bool) -> np.ndarray:
    clock = since("1970-01-01", seconds)
    return clock - np.datetime64("1970-01-01") if elapsed else pd.DatetimeIndex(clock).time


_READERS: dict[str, tuple[Callable[..., Any], Callable[[str, str, np.ndarray], np.ndarray | None]]] = {
    ".sav": (pyreadstat.read_sav, _spss),
    ".zsav": (pyreadstat.read_sav, _spss),
    ".por": (pyreadstat.read_por, _spss),
    ".dta": (pyreadstat.read_dta, _stata),
    ".xpt": (pyreadstat.read_xport, _sas),
    ".sas7bdat": (pyreadstat.read_sas7bdat, _sas),
}
