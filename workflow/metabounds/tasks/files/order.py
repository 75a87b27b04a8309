"""Columns that put a task's rows in order: numbers, dates or times."""

import numpy as np
import pandas as pd

from metabounds.arguments import Array
from metabounds.tasks.files.kinds import to_text
from metabounds.tasks.files.marks import Convention
from metabounds.tasks.files.numerals import IN_PYTHON, Numerals, is_missing, to_numbers

YEAR = r"(?:19|20)\d\d"
MONTH_YEAR = rf"(?:0?[1-9]|1[0-2])[./-]{YEAR}"
YEAR_PERIOD = rf"{YEAR}[.,]\d\d?"
MOST_PERIODS = 53  # weeks in a year

# Points, slashes, commas and spaces in a date have become hyphens by now.
DAYS = ["%Y-%m-%d", "%d-%m-%Y", "%m-%d-%Y", "%d-%m-%y", "%m-%d-%y", "%y-%m-%d"]
NAMED = ["%d-%b-%Y", "%b-%d-%Y", "%d-%b-%y", "%Y-%b-%d", "%b-%Y", "%b-%y", "%Y-%b"]
DATES = [*DAYS, "%m-%Y", "%Y-%m", *NAMED, *(date.replace("%b", "%B") for date in NAMED)]
TIME = r"(?i)[ T]*(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AP]M)?)$"
REMEDY = "Write the dates as 2024-12-31."


def to_order(cells: pd.Series, name: str, convention: Convention = IN_PYTHON) -> pd.Series:
    """The column as floats or as dates, with NaN or NaT where a cell is missing."""
    if cells.dtype.kind in "mMb":
        return cells
    codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    firsts = cells.index[np.unique(codes, return_index=True)[1]]
    # Each value once, under the first row that holds it.
    values = pd.Series(np.asarray(distinct), firsts, dtype=np.asarray(distinct).dtype)
    return read_distinct(values, name, convention).iloc[codes].set_axis(cells.index)


def read_distinct(values: pd.Series, name: str, convention: Convention) -> pd.Series:
    numerals = Numerals(values, name)
    if values.dtype.kind in "iuf" or (numerals.digits.empty and numerals.strays.empty):
        check_numbers(pd.Series(numerals.values, values.index).dropna(), name)
        return pd.Series(numerals.read(convention.usual), values.index)
    text = to_text(values)
    text = text.mask(is_missing(text))
    filled = text.dropna()
    if numerals.count < len(numerals.strays) or filled.str.fullmatch(MONTH_YEAR).all():
        return to_dates(text, name)
    numbers = pd.Series(to_numbers(values, name, convention), values.index)
    if filled.str.fullmatch(YEAR_PERIOD).all():
        check_periods(filled, name)
    check_spelt_twice(filled, name)
    return numbers


def same_order(first: pd.Series, second: pd.Series) -> bool:
    return np.array_equal(first.rank(method="dense"), second.rank(method="dense"))


def check_numbers(numbers: pd.Series, name: str) -> None:
    """Months such as 10.2023 that a spreadsheet or pandas has already read as decimals."""
    if len(numbers) < 2 or not numbers.between(1.19, 12.21).all():
        return
    years = (numbers % 1 * 10_000).round(6)
    if years.isin(range(1900, 2100)).all() and not same_order(numbers, 12 * years + numbers // 1):
        raise ValueError(
            f"Row {numbers.index[0]} of column {name!r} holds {numbers.iloc[0]:.4f}, which may be "
            f"a decimal number or a month and its year. {REMEDY} Scale numbers by 10."
        )


def check_periods(text: pd.Series, name: str) -> None:
    """2023.10 follows 2023.9 if it is a month or a week, and comes before it if it is a decimal."""
    year, period = text.str[:4].astype(int), text.str[5:]
    as_decimals = year + period.str.pad(2, "right", "0").astype(int) / 100
    as_periods = year + period.astype(int) / 100
    if period.astype(int).between(1, MOST_PERIODS).all() and not same_order(
        as_decimals, as_periods
    ):
        at = np.argmax(period.str.len().to_numpy())
        raise ValueError(
            f"Row {text.index[at]} of column {name!r} holds {text.iloc[at]!r}, which may be a "
            "decimal number, or a year and its month or week. Give every cell two digits after "
            "the mark: 2023.09 for a month or a week, 2023.90 for a decimal."
        )


def check_spelt_twice(text: pd.Series, name: str) -> None:
    """1.1 beside 1.10 suggests two counts, such as a wave and a visit, in one cell."""
    two_counts = text[text.str.fullmatch(r"\d+\.[1-9]\d?")]
    tens = two_counts[two_counts.str.endswith("0")]
    for row, cell in tens[tens.str[:-1].isin(two_counts)].iloc[:1].items():
        raise ValueError(
            f"Row {row} of column {name!r} holds {cell!r}, and another row {cell[:-1]!r}. These "
            f"are one number. If they differ, write {cell[:-2]}0{cell[-2]} for {cell[:-1]}, and so "
            "on. If not, spell them alike."
        )


def to_dates(text: pd.Series, name: str) -> pd.Series:
    """Dates in one format. If several formats fit all cells, they must agree on the order."""
    filled = text.notna().to_numpy()
    readings = [pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True)]
    if readings[0][filled].isna().any():
        readings += other_readings(text)
    readings.sort(key=lambda dates: dates.isna().sum())
    for row, cell in text[filled & readings[0].isna().to_numpy()].iloc[:1].items():
        raise ValueError(
            f"Row {row} of column {name!r} holds {cell!r:.40}. An order needs numbers "
            "throughout, or dates in one format, such as 2024-12-31."
        )
    best, *others = (dates for dates in readings if dates[filled].notna().all())
    for rival in others:
        if not same_order(best[filled], rival[filled]):
            at = np.argmax(filled & (best != rival).to_numpy())
            raise ValueError(
                f"Row {text.index[at]} of column {name!r} holds {text.iloc[at]!r}, which may be "
                f"{best.iloc[at]:%Y-%m-%d} or {rival.iloc[at]:%Y-%m-%d}. {REMEDY}"
            )
    return best


def other_readings(text: pd.Series) -> list[pd.Series]:
    text = text.astype(object)
    clock = pd.to_datetime(text.str.extract(TIME)[0], format="mixed", errors="coerce")
    times = (clock - clock.dt.normalize()).mask(~text.str.contains(":", na=False), pd.Timedelta(0))
    days = text.str.replace(TIME, "", regex=True).str.replace(r"[\s./,-]+", "-", regex=True)
    days = days.str.strip("-").replace("", "1970-01-01")  # for times alone
    days = days.str.replace(
        r"^(?:(\d{4})-?Q([1-4])|Q([1-4])-?(\d{4}))$",
        lambda quarter: f"{quarter[1] or quarter[4]}-{3 * int(quarter[2] or quarter[3]) - 2}",
        regex=True,
    )
    return [pd.to_datetime(days, format=date, errors="coerce", utc=True) + times for date in DATES]


def order_keys(cells: pd.Series, name: str) -> Array:
    """Each row's rank. Ties keep the order of the table."""
    if isinstance(cells.dtype, pd.CategoricalDtype) and cells.cat.ordered:
        keys = cells.cat.codes.where(cells.notna())
    elif isinstance(cells.dtype, pd.PeriodDtype) or cells.dtype.kind in "iu":
        keys = cells  # as floats, nanoseconds since 1970 would lose their last digits
    else:
        keys = to_order(cells, name)
    for row in cells.index[keys.isna()][:1]:
        raise ValueError(
            f"Row {row} of column {name!r} is missing. An order needs numbers throughout, or "
            "dates such as 2024-12-31."
        )
    return keys.rank(method="first").to_numpy(float)
