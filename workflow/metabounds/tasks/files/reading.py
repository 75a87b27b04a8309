"""Read the named columns of a CSV, TSV or xlsx file, as people save them."""

import codecs
import sys
from collections.abc import Iterator, Sequence
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from metabounds.progress import track
from metabounds.tasks.files.names import find_column, has_column, key, listed, tidy
from metabounds.tasks.files.numerals import DecimalMark, decimal_mark, to_numbers
from metabounds.tasks.files.sheets import Sheet, sheets

HEADER_WITHIN, CHUNK = 50, 20_000


def read_table(
    path: str | PathLike[str],
    *,
    numbers: Sequence[str] = (),
    text: Sequence[str] = (),
    optional_text: Sequence[str] = (),
    encoding: str = "utf-8-sig",
    decimal: DecimalMark | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """Return these columns under the given names. The index is the row's number in the file.

    The header is the first row that holds the names. Text stays text, such as 007 or NA.
    """
    if not (numbers or text or optional_text):
        raise ValueError("Name the columns to read, as numbers=[...] and text=[...].")
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}.")
    try:
        codec = codecs.lookup(encoding).name
    except LookupError:
        raise ValueError(f"{encoding!r} is no encoding. Try utf-8, cp1252 or utf-16.") from None
    try:
        with sheets(Path(path), "utf-8-sig" if codec == "utf-8" else codec, sheet) as candidates:
            found, header_row, header = find_header(candidates, [*numbers, *text, *optional_text])
            names = [*text, *(name for name in optional_text if has_column(header, name)), *numbers]
            places = {tidy(name): find_column(header, name) for name in names}
            frames, numeric = [], list(dict.fromkeys(map(tidy, numbers)))
            total = found.row_count and found.row_count // CHUNK + 1
            for chunk in track(chunks(found, header_row, len(header), places), "Reading", total):
                if numeric and not decimal:
                    cells = pd.concat(chunk[name] for name in numeric)
                    decimal = decimal_mark(cells, found.usual_decimal)
                # A new frame, with one copy of each name, lets go of the chunk's many strings.
                columns: Any = {
                    name: list(map(sys.intern, chunk[name].tolist()))
                    for name in places.keys() - numeric
                }
                columns |= {name: to_numbers(chunk[name], name, decimal or ".") for name in numeric}
                frames.append(pd.DataFrame(columns, chunk.index, list(places)))
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    return pd.concat(frames)


def find_header(candidates: list[Sheet], names: Sequence[str]) -> tuple[Sheet, int, list[str]]:
    """The first row that holds the most of `names`, or else the fullest."""
    wanted, best = set(map(key, names)), []
    for sheet in candidates:
        rows = list(islice(sheet.rows(strict=False), HEADER_WITHIN))
        matches = [len(wanted.intersection(map(key, row))) for row in rows]
        filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
        if any(filled):
            scores = matches if any(matches) else filled
            at = scores.index(max(scores))
            best.append((matches[at], filled[at], sheet, at + 1, rows[at]))
    if not best:
        raise ValueError("The file is empty.")
    most, _, sheet, number, header = max(best, key=lambda entry: entry[:2])
    rivals = [entry[2].name for entry in best if entry[0] == most == len(wanted)]
    if sheet.name is not None and len(rivals) > 1:
        raise ValueError(
            f"The sheets {listed(rivals)} all have these columns. Name one as the sheet."
        )
    return sheet, number, header


def chunks(
    sheet: Sheet, header_row: int, width: int, places: dict[str, int]
) -> Iterator[pd.DataFrame]:
    """Yield the text of the wanted columns, without blank rows, a part at a time."""
    numbers: list[int] = []
    cells: list[str] = []

    def frame() -> pd.DataFrame:
        columns = {name: cells[place::width] for name, place in places.items()}
        return pd.DataFrame(columns, pd.Index(numbers, dtype=int, name="row"), dtype=object)

    for number, row in islice(enumerate(sheet.rows(strict=True), start=1), header_row, None):
        if not "".join(row).strip():
            continue
        if len(row) != width:
            if sheet.name is None and "".join(row[width:]).strip():
                raise ValueError(
                    f"Row {number} has {len(row)} cells, but the header in row {header_row} has "
                    f"{width}. Name every column, and quote text that holds the delimiter."
                )
            row = [*row, *[""] * width][:width]
        numbers.append(number)
        cells += row
        if len(numbers) == CHUNK:
            yield frame()
            numbers, cells = [], []
    yield frame()
