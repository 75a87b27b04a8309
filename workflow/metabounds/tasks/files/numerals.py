"""From a column of text to numbers, without guessing where a guess could be wrong."""

import re
from typing import Literal

import numpy as np
import pandas as pd

from metabounds.arguments import Array

DecimalMark = Literal[".", ","]

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none"}
LARGEST = 1e100
SWAP_MARKS = str.maketrans(".,", ",.")


def decimal_mark(cells: pd.Series, usual: DecimalMark) -> DecimalMark | None:
    """The mark that the cells use, if any. `usual` is the one that goes with the delimiter."""
    unusual: DecimalMark = "," if usual == "." else "."
    mark = re.escape(unusual)
    marked = cells[cells.str.fullmatch(rf"\s*[+-]?\d*{mark}\d+([eE][+-]?\d+)?\s*")]
    with_usual = cells.str.contains(rf"{re.escape(usual)}\d").sum()
    if len(marked) <= with_usual:
        return usual if with_usual else None
    if marked.str.fullmatch(rf"\s*[+-]?[1-9]\d{{0,2}}{mark}\d{{3}}\s*").all():
        raise ValueError(
            f"In {marked.iloc[0]!r} (row {marked.index[0]}), '{unusual}' may mark decimals or "
            f"thousands. Set decimal to '{unusual}', or save the file without thousands marks."
        )
    return unusual


def to_numbers(cells: pd.Series, name: str, decimal: DecimalMark = ".") -> Array:
    """Missing values become NaN. Any other text is an error that gives its row."""
    if cells.dtype.kind in "mMc":
        raise ValueError(f"Column {name!r} holds {cells.dtype} values. Turn them into numbers.")
    readable = cells.str.translate(SWAP_MARKS) if decimal == "," else cells
    values = pd.to_numeric(readable, errors="coerce").to_numpy(float, na_value=np.nan)
    for row, cell in cells[~(np.abs(values) <= LARGEST)].dropna().items():
        if str(cell).strip().casefold() not in MISSING:
            raise ValueError(
                f"Row {row} of column {name!r} holds {cell!r:.40}, which is not a finite number "
                f"below {LARGEST:g} with '{decimal}' as its decimal mark. Correct or empty it."
            )
    return values
