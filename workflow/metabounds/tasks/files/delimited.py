"""CSV and TSV files. pyarrow splits them; here we check that each row is one row of the table."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from metabounds.tasks.files.limits import check_lines
from metabounds.tasks.files.marks import Convention
from metabounds.tasks.files.names import listed
from metabounds.tasks.files.notices import warn
from metabounds.tasks.files.sheets import HEADER_WITHIN, Places, Sheet

# A tie goes to the first, so that a lone column keeps its decimal commas.
CONVENTIONS = {"\t": Convention("."), ",": Convention(".", firm=True), ";": Convention(",")}
BLOCK = 2**22  # bytes that are read at a time, and so the longest row
NUMBER = re.compile(r"\s*[+-]?[.,]?\d[\d.,]*([eE][+-]?\d+)?\s*")
RARE = 0.25  # of the rows


class Text:
    """A file's text as UTF-8, with one kind of line end."""

    def __init__(self, content: bytes, encoding: str) -> None:
        try:
            if encoding != "utf-8-sig" or not content.isascii():
                content = content.decode(encoding).encode()
            if content[:100].count(0) > len(content[:100]) / 3:  # UTF-16 without a BOM
                raise UnicodeError
        except LookupError:
            raise ValueError(f"{encoding!r} is no encoding. Try utf-8, cp1252 or utf-16.") from None
        except UnicodeError:
            raise ValueError(
                f"It is not {encoding.removesuffix('-sig')} text. Save it as CSV UTF-8, or name "
                "its encoding, such as cp1252 or utf-16."
            ) from None
        if b"\r" in content:
            content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        self.content = content if content.endswith(b"\n") else content + b"\n"
        self.lines, self.has_quotes = self.content.count(b"\n"), b'"' in content
        check_lines(self.lines, 1)
        self.start = self.content[: BLOCK // 4].decode(errors="ignore")  # it may end in a letter


class Delimited:
    """The text, as split by one delimiter."""

    name: str | None = None

    def __init__(self, text: Text, delimiter: str) -> None:
        self.text, self.delimiter, self.convention = text, delimiter, CONVENTIONS[delimiter]
        self.top: list[list[str]] = []
        self.last_lines: list[int] = []  # of the rows at the top, whose cells may hold line ends
        reader = csv.reader(io.StringIO(text.start), delimiter=delimiter, skipinitialspace=True)
        with suppress(csv.Error):  # a very long cell, as the wrong delimiter can make one
            while len(self.top) < 2 * HEADER_WITHIN and (row := next(reader, None)) is not None:
                self.top.append(row)
                self.last_lines.append(reader.line_num)

    def body(self, header_row: int, places: Places, spare: Places) -> pd.DataFrame:
        header, skipped = self.top[header_row - 1], self.last_lines[header_row - 1]
        check_lines(self.text.lines - skipped, len(places))
        widths = Counter(len(row) for row in self.top[header_row:] if len(row) >= len(header))
        table, odd = self.split(skipped, widths.most_common(1)[0][0] if widths else len(header))
        odd = {number + header_row: row for number, row in odd.items()}
        rows = np.arange(len(table) + len(odd)) + header_row + 1
        rows = np.delete(rows, np.array(list(odd), int) - header_row - 1)
        has_cells_of_several_lines = skipped + len(table) + len(odd) < self.text.lines
        if (blank := blank_rows(table.columns)).any():
            table, rows = table.filter(~blank), rows[~blank]
        odd = {number: row for number, row in odd.items() if "".join(row).strip()}

        if has_cells_of_several_lines:
            self.check_quotes(table, rows, odd, len(header))
        check_long_rows(table, rows, odd, header_row, header)
        check_short_rows(table, odd, header, max(places.values(), default=0))
        places = {**spare, **places}
        columns = {name: self.unquoted(table[place].to_pandas()) for name, place in places.items()}
        cells = pd.DataFrame(columns, pd.RangeIndex(len(rows)), copy=False).set_axis(rows)
        if not odd:
            return cells
        padded = {
            name: [row[place] if place < len(row) else "" for row in odd.values()]
            for name, place in places.items()
        }
        return pd.concat([cells, pd.DataFrame(padded, list(odd))]).sort_index()

    def split(self, skipped: int, width: int) -> tuple[pa.Table, dict[int, list[str]]]:
        """The rows of this width, and the others by their number, which starts from 1."""
        others, names = {}, list(map(str, range(width)))

        def set_aside(row: pa.csv.InvalidRow) -> str:
            others[row.number - skipped] = row.text
            return "skip"

        try:
            table = pa.csv.read_csv(
                pa.BufferReader(self.text.content),
                # With threads, a row's number is not known.
                pa.csv.ReadOptions(
                    use_threads=False, block_size=BLOCK, skip_rows=skipped, column_names=names
                ),
                pa.csv.ParseOptions(
                    delimiter=self.delimiter,
                    newlines_in_values=self.text.has_quotes,
                    ignore_empty_lines=False,
                    invalid_row_handler=set_aside,
                ),
                pa.csv.ConvertOptions(
                    check_utf8=False, column_types=dict.fromkeys(names, pa.large_string())
                ),
            )
        except pa.ArrowInvalid:
            raise ValueError(
                f"A row is longer than {BLOCK // 10**6} MB. Look for a stray quote, which opens a "
                "cell that never ends."
            ) from None
        return table, {number: self.cells_of(line) for number, line in others.items()}

    def cells_of(self, line: str) -> list[str]:
        try:
            return next(csv.reader([line], delimiter=self.delimiter, skipinitialspace=True), [])
        except csv.Error:
            raise ValueError(
                f"The row that starts with {line[:40]!r} has a cell of over "
                f"{csv.field_size_limit():,} characters. Look for a stray quote in it."
            ) from None

    def unquoted(self, cells: pd.Series) -> pd.Series:
        """A quote after a space, as in `a, "b"`, is part of the cell for pyarrow."""
        if self.text.has_quotes and cells.str.startswith(" ").any():
            quoted = cells.str.fullmatch(r' +"([^"]|"")*"\s*')
            return cells.mask(quoted, cells.str.strip().str[1:-1].str.replace('""', '"'))
        return cells

    def check_quotes(
        self, table: pa.Table, rows: np.ndarray, odd: dict[int, list[str]], width: int
    ) -> None:
        """Refuse a quoted cell that has taken in the rows below it."""
        suspects = [
            (number, place, cell)
            for number, row in odd.items()
            for place, cell in enumerate(row)
            if "\n" in cell.rstrip("\n") or ("\n" in cell and len(row) != width)
        ]
        for place, cells in enumerate(table.columns):
            at = np.flatnonzero(pc.match_substring(cells, "\n"))
            suspects += zip(rows[at], [place] * len(at), cells.take(at).to_pylist(), strict=True)
        for number, place, cell in sorted(suspects):
            uneven = number in odd and len(odd[number]) != width
            if uneven or holds_rows(cell, self.delimiter, place, width):
                raise ValueError(
                    f"Row {number} has a stray quote in column {place + 1}, such as a ditto mark. "
                    "It opens a cell that takes in the lines below. Delete it, or write it as "
                    '"""".'
                )


def text_sheets(content: bytes, encoding: str) -> list[Sheet]:
    text = Text(content, encoding)
    return [Delimited(text, delimiter) for delimiter in CONVENTIONS]


def blank_rows(columns: list[pa.ChunkedArray]) -> np.ndarray:
    blank = np.ones(len(columns[0]), bool)
    for cells in columns:
        if blank.any():
            blank &= np.asarray(pc.equal(pc.utf8_trim_whitespace(cells), ""))
    return blank


def holds_rows(cell: str, delimiter: str, place: int, width: int) -> bool:
    """Whether a cell of several lines is the rest of its row and more rows, and not a note."""
    first, *others = lines = [line.split(delimiter) for line in cell.split("\n")]
    has_number = any(NUMBER.fullmatch(part) for line in lines for part in line)
    if has_number and sum(len(line) == width for line in others) >= 2:
        return True
    return has_number and len(first) == width - place and cell.count(delimiter) >= width - 1


def check_long_rows(
    table: pa.Table, rows: np.ndarray, odd: dict[int, list[str]], header_row: int, header: list[str]
) -> None:
    width = len(header)
    long = {number: len(row) for number, row in odd.items() if "".join(row[width:]).strip()}
    if table.num_columns > width:
        long |= dict.fromkeys(rows[~blank_rows(table.columns[width:])][:1], table.num_columns)
    if long:
        raise ValueError(
            f"Row {min(long)} has {long[min(long)]} cells, but the header in row {header_row} has "
            f"{width}. Name every column, and quote text and numbers that hold the delimiter."
        )
    # Where the last column may be empty, one delimiter too many pushes only an empty cell out.
    pushed = [
        n for n, row in odd.items() if len(row) > table.num_columns and row[width - 1].strip()
    ]
    if pushed and blank_rows([table[width - 1]]).any():
        warn(
            f"Row {listed(pushed)} has more cells than the other rows, so its values may have "
            "shifted. Quote text and numbers that hold the delimiter, or delete the last delimiter."
        )


def check_short_rows(
    table: pa.Table, odd: dict[int, list[str]], header: list[str], last_wanted: int
) -> None:
    """Some programs leave out a row's last cells if they are empty. People leave out any."""
    width = max(place for place, title in enumerate(header, start=1) if title.strip())
    short = {number: row for number, row in odd.items() if len(row) < width}
    if not short:
        return
    remedy = "Add the delimiter of each empty cell."
    last_column = table[width - 1].slice(0, 1000).to_pylist()
    if len(short) < RARE * len(table) and all(map(NUMBER.fullmatch, last_column)):
        for number, row in short.items():
            if len(row) > last_wanted and NUMBER.fullmatch(row[-1]):
                raise ValueError(
                    f"Row {number} has {len(row)} cells, but the header has {width}, and any of "
                    f"them may be the missing one. {remedy}"
                )
    warn(
        f"Row {listed(list(short))} has fewer cells than the header's {width}. The last ones are "
        f"taken to be empty: if others are missing, the values have shifted. {remedy}"
    )
