"""From a column of labels to numbered levels."""

import re

import numpy as np
import pandas as pd

from metabounds.tasks.files.kinds import infer
from metabounds.tasks.files.names import as_text
from metabounds.tasks.files.notices import warn

# "None" is left out, since it is a common level.
NO_LEVEL = {"", "NA", "N/A", "#N/A", "NaN", "nan"}
WHOLE = re.compile(r"(?<=\d)\.0+$")


def level_of(label: object) -> str | None:
    """One spelling for 1 and 1.0, and for True and TRUE, which files and DataFrames mix."""
    text = as_text(label)
    if text.upper() in ("TRUE", "FALSE"):
        return text.upper()
    if text.lstrip("-").replace(".", "", 1).isdecimal():
        return WHOLE.sub("", text)
    return None if text in NO_LEVEL else text


def is_category(cells: pd.Series, name: str) -> bool:
    """Text, logical or categorical. Numbers with a stray word are an error."""
    if cells.dtype.kind in "iuf":
        return False
    if infer(cells, name).dtype.kind != "f":
        return True
    is_text = pd.api.types.is_string_dtype(cells.dropna())
    if is_text and not all(map(str.isdecimal, as_levels(cells).categories)):  # digits are codes
        warn(
            f"Column {name!r} holds numbers as text, so each value is a category. Write I({name}) "
            f"for one slope, or factor({name}) to keep the categories."
        )
    return is_text


def as_levels(cells: pd.Series) -> pd.Categorical:
    """Levels are sorted, as numbers if all are. A categorical column keeps its own order."""
    given = isinstance(cells.dtype, pd.CategoricalDtype)
    codes, labels = (cells.cat.codes, cells.cat.categories) if given else pd.factorize(cells)
    spelt = [level_of(label) for label in labels.tolist()]
    levels = [level for level in dict.fromkeys(spelt) if level is not None]
    if not given:
        try:
            levels = sorted(levels, key=float)
        except ValueError:
            levels = sorted(levels, key=str.casefold)
    known: dict[str | None, int] = {level: place for place, level in enumerate(levels)}
    places = np.array([known.get(level, -1) for level in [*spelt, None]])
    return pd.Categorical.from_codes(places[codes], pd.Index(levels, dtype=object), validate=False)
