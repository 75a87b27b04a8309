"""The ways in which a file may be read as rows of text: by sheet, or by delimiter."""

import csv
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from metabounds.tasks.dataset import MOST_ROWS
from metabounds.tasks.files.names import as_text, listed
from metabounds.tasks.files.numerals import DecimalMark

MOST_BYTES, MOST_WORKBOOK_BYTES = 1_000_000_000, 200_000_000
WORKBOOKS = {".xlsx", ".xlsm"}
UNSUPPORTED = {".xls", ".ods", ".numbers", ".parquet", ".json", ".gz", ".zip"}


class Sheet(NamedTuple):
    name: str | None  # None for a text file
    rows: Callable[..., Iterator[list[str]]]
    usual_decimal: DecimalMark
    row_count: int | None


def text_rows(path: Path, encoding: str, delimiter: str, strict: bool) -> Iterator[list[str]]:
    with path.open(encoding=encoding, newline="") as file:
        reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=strict)
        try:
            yield from reader
        except csv.Error as error:
            if strict:
                raise ValueError(f"Line {reader.line_num} has a stray quote ({error}).") from None
        except UnicodeError:
            raise ValueError(
                f"It is not {encoding.removesuffix('-sig')} text. Save it as CSV UTF-8, or name "
                "its encoding, such as cp1252 or utf-16."
            ) from None


def workbook_rows(sheet: Any, strict: bool) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs record a wrong size
    for row in sheet.iter_rows(values_only=True):
        yield ["" if value is None else as_text(value) for value in row]


def text_sheets(path: Path, encoding: str) -> list[Sheet]:
    if path.stat().st_size > MOST_BYTES:
        raise ValueError(f"The limit is {MOST_BYTES // 10**6} MB.")
    with path.open("rb") as file:
        lines = sum(block.count(b"\n") for block in iter(partial(file.read, 2**20), b""))
    if lines > MOST_ROWS + 100:
        raise ValueError(f"It has {lines:,} lines. The limit is {MOST_ROWS:,} rows.")
    # A tie goes to the first, so that a lone column keeps its decimal commas.
    marks: dict[str, DecimalMark] = {"\t": ".", ",": ".", ";": ","}
    return [Sheet(None, partial(text_rows, path, encoding, d), marks[d], lines) for d in marks]


@contextmanager
def sheets(path: Path, encoding: str, wanted: str | None) -> Iterator[list[Sheet]]:
    if path.suffix.lower() in UNSUPPORTED:
        raise ValueError("This kind of file is not read. Save it as CSV, TSV or xlsx.")
    if path.suffix.lower() not in WORKBOOKS:
        yield text_sheets(path, encoding)
        return
    from openpyxl import load_workbook  # slow to import

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > MOST_WORKBOOK_BYTES:
                raise ValueError("The workbook is past 200 MB unpacked. Save it as CSV.")
        with closing(load_workbook(path, read_only=True, data_only=True)) as book:
            chosen = [sheet for sheet in book.worksheets if wanted in (None, sheet.title)]
            if not chosen:
                raise ValueError(f"It has no sheet {wanted!r}, only {listed(book.sheetnames)}.")
            yield [Sheet(s.title, partial(workbook_rows, s), ".", None) for s in chosen]
    except (zipfile.BadZipFile, KeyError, SyntaxError):
        raise ValueError("It is empty, damaged, locked or not an xlsx workbook.") from None
