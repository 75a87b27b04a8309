"""The flags that several commands share."""

import csv
from collections.abc import Callable, Sequence
from inspect import Parameter
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic.fields import FieldInfo
from typer import Argument, Option

from metabounds.tasks.spec import ModelSpec, keyword, spread_spec

READING = "Reading files"
PICTURES = ".pdf", ".png", ".svg"
METAVARS = {"task": "COL", "response": "COL", "features": "A,B", "shared": "C,D"}

Data = Annotated[Path, Argument(help="A CSV, TSV or xlsx file with one row for each observation.")]
ModelPath = Annotated[Path, Argument(help="A file written by `metabounds fit --output`.")]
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


def flag(name: str, field: FieldInfo) -> Parameter:
    option = Option(help=field.description, metavar=METAVARS.get(name))
    plain = keyword(name, field)
    if field.default == []:
        return plain.replace(annotation=Annotated[list[str] | None, option], default=None)
    return plain.replace(annotation=Annotated[field.annotation, option])


def spec_of_flags(features: list[str] | None, shared: list[str] | None, **rest: Any) -> ModelSpec:
    return ModelSpec.of(features=split(features), shared=split(shared), **rest)


def model_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command one flag for each field of its `spec`."""
    return spread_spec(command, flag, spec_of_flags)


def check_outputs(inputs: Sequence[Path | None], *outputs: Path | None, plot: Path | None) -> None:
    """Refuse before the work starts, and before any file is lost."""
    if plot and plot.suffix.lower() not in PICTURES:
        raise ValueError(f"The name of the plot must end in one of {', '.join(PICTURES)}.")
    taken = [path.resolve() for path in inputs if path]
    for path in filter(None, [*outputs, plot]):
        if path.resolve() in taken:
            raise ValueError(f"{path} is named twice, and would be overwritten. Use another name.")
        taken.append(path.resolve())
