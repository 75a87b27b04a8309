"""The JSON file of a fitted model. docs/formats.md describes it."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, ValidationError, model_validator

from metabounds.tasks.dataset import Columns
from metabounds.tasks.spec import ModelSpec

Matrix = Annotated[list[list[float]], Field(min_length=1)]


class ModelFile(ModelSpec):
    model_config = ConfigDict(allow_inf_nan=False)

    format_version: Literal[1]
    tasks: Annotated[int, Field(ge=2)]
    rows: Annotated[int, Field(ge=2)]
    dropped_rows: Annotated[int, Field(ge=0)]
    deviance: float
    singular: bool
    noise_variance: Annotated[float, Field(gt=0)]
    mean: dict[str, float]
    mean_factor: Matrix
    task_factor: Matrix
    input_sample: Annotated[list[Matrix], Field(min_length=1)]

    @model_validator(mode="after")
    def check_shapes(self) -> Self:
        columns = Columns.of(self)
        lengths = {len(columns.coefficients)}, {len(columns.varying)}, {len(columns.inputs)}
        found = (
            {len(self.mean_factor), *map(len, self.mean_factor)},
            {len(self.task_factor), *map(len, self.task_factor)},
            {len(row) for inputs in self.input_sample for row in inputs},
        )
        if found != lengths or set(self.mean) != set(columns.coefficients):
            raise ValueError("its numbers do not fit its columns")
        return self


def read_model_file(path: Path) -> ModelFile:
    try:
        return ModelFile.model_validate_json(path.read_text("utf-8-sig", errors="replace"))
    except ValidationError as error:
        first = error.errors()[0]
        if first["loc"] == ("format_version",) and isinstance(first["input"], int):
            reason = f"has the format version {first['input']!r:.20}. Upgrade metabounds."
        else:
            detail = ": ".join([*map(str, first["loc"][:1]), first["msg"]])
            reason = (
                f"is not a whole model file ({detail}). Write one with `metabounds fit --output`."
            )
        raise ValueError(f"{path} {reason}") from None
