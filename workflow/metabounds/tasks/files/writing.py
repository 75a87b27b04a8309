"""Write results so that names stay text, and a failed write loses nothing."""

import csv
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from metabounds.files import replacing

# A spreadsheet would run such a cell. A plain signed number is harmless.
FORMULA = re.compile(r"(?![+-][\d.]+$)\s*[=+\-@]")
CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")  # which xlsx cannot hold


@contextmanager
def saving(path: Path) -> Iterator[Path]:
    if path.is_dir():
        raise ValueError(f"{path} is a folder. Give the name of a file.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        yield draft


def defused(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def write_workbook(table: pd.DataFrame, path: Path) -> None:
    with pd.ExcelWriter(path, engine="openpyxl") as writer:
        table.replace(CONTROL, " ", regex=True).to_excel(writer, index=False)
        for row in writer.book.active.iter_rows():
            for cell in row:
                if cell.data_type in ("f", "e"):  # text that looks like a formula or an error
                    cell.data_type = "s"


def write_user_table(table: pd.DataFrame, path: Path) -> None:
    """The suffix picks xlsx, TSV or CSV. Text is quoted, and numbers are not."""
    with saving(path) as draft:
        if path.suffix.lower() == ".xlsx":
            write_workbook(table, draft)
            return
        texts = table.select_dtypes(exclude=["number", "bool"])
        table.assign(**{name: texts[name].map(defused) for name in texts}).to_csv(
            draft,
            sep="\t" if path.suffix.lower() == ".tsv" else ",",
            index=False,
            quoting=csv.QUOTE_NONNUMERIC,
            lineterminator="\n",
        )


def read_user_table(path: Path) -> pd.DataFrame:
    """Read back a CSV that `write_user_table` wrote, with its tasks' own names."""
    table = pd.read_csv(path, dtype={"task": str}, keep_default_na=False, na_values=[""])
    return table.assign(task=table.task.str.replace(f"^'(?={FORMULA.pattern})", "", regex=True))
