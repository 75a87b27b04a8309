"""The flags that several commands share."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

READING = "Reading files"
PICTURES = ".pdf", ".png", ".svg"

Data = Annotated[Path, Argument(help="A CSV, TSV or xlsx file with one row for each observation.")]
ModelPath = Annotated[Path, Argument(help="A file written by `metabounds fit --output`.")]
Task = Annotated[str, Option(metavar="COL", help="The column that names the task.")]
Response = Annotated[str, Option(metavar="COL", help="The column to predict.")]
Features = Annotated[
    list[str] | None, Option(metavar="A,B", help="Columns whose coefficients vary by task.")
]
Shared = Annotated[
    list[str] | None, Option(metavar="C,D", help="Columns with one coefficient for all tasks.")
]
Covariance = Annotated[
    Literal["full", "diagonal", "isotropic"],
    Option(help="How coefficients vary together. Isotropic is the paper's model."),
]
Method = Annotated[Literal["reml", "ml"], Option(help="Restricted or plain maximum likelihood.")]
Level = Annotated[float, Option(help="The share of outcomes that an interval should cover.")]
TableOutput = Annotated[
    Path | None, Option(metavar="FILE", help="Write the table as CSV, TSV or xlsx.")
]
Plot = Annotated[Path | None, Option(metavar="FILE", help="Draw a figure as PDF, PNG or SVG.")]
Encoding = Annotated[str, Option(help="Of text files, such as cp1252.", rich_help_panel=READING)]
Decimal = Annotated[
    Literal[".", ","] | None,
    Option(
        metavar="MARK", help="'.' or ',', where a file leaves it open.", rich_help_panel=READING
    ),
]
Sheet = Annotated[
    str | None, Option(help="Of a workbook, if several have the columns.", rich_help_panel=READING)
]


def split(lists: Sequence[str] | None) -> list[str]:
    """Split at commas. Double quotes protect a comma inside a name."""
    rows = csv.reader((text.replace("\n", " ") for text in lists or []), skipinitialspace=True)
    return [name.strip() for row in rows for name in row if name.strip()]


def check_outputs(inputs: Sequence[Path | None], *outputs: Path | None, plot: Path | None) -> None:
    """Refuse before the work starts, and before any file is lost."""
    if plot and plot.suffix.lower() not in PICTURES:
        raise ValueError(f"The name of the plot must end in one of {', '.join(PICTURES)}.")
    taken = [path.resolve() for path in inputs if path]
    for path in filter(None, [*outputs, plot]):
        if path.resolve() in taken:
            raise ValueError(f"{path} is named twice, and would be overwritten. Use another name.")
        taken.append(path.resolve())
