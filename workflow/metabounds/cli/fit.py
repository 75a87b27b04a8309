"""`metabounds fit`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from metabounds.cli import options
from metabounds.cli.output import JsonFlag, draw_file, print_frame, print_json, print_text
from metabounds.tasks.spec import ModelSpec

if TYPE_CHECKING:
    from metabounds.tasks import FittedModel


@options.model_flags
def fit(
    data: options.Data,
    spec: ModelSpec,
    output: Annotated[Path | None, Option(metavar="MODEL.json", help="Save the model.")] = None,
    plot: options.Plot = None,
    as_json: JsonFlag = False,
    encoding: options.Encoding = "utf-8",
    decimal: options.Decimal = None,
    sheet: options.Sheet = None,
) -> None:
    """Learn what many small related regressions have in common, and how they differ."""
    from metabounds import tasks
    from metabounds.tasks.dataset import Columns
    from metabounds.tasks.prediction.new_tasks import fitted_values

    options.check_outputs([data], output, plot=plot)
    columns = Columns.of(spec)
    table = tasks.read_table(
        data,
        numbers=columns.numbers,
        text=[spec.task],
        encoding=encoding,
        decimal=decimal,
        sheet=sheet,
    )
    model = tasks.fit(table, **spec.keywords())
    if output:
        model.save(output)
    if plot:
        fits = fitted_values(model, table)
        draw_file(plot, fits=fits, response=columns.response, inputs=columns.inputs)
    if as_json:
        print_json(summary(model))
    else:
        describe(model)


def summary(model: "FittedModel") -> dict[str, Any]:
    from metabounds.tasks.model import PLAIN_FIELDS

    return {
        **{name: getattr(model, name) for name in PLAIN_FIELDS},
        "mean": model.mean.to_dict(),
        "mean_standard_error": model.mean_standard_error.to_dict(),
        "varying": model.columns.varying,
        "task_covariance": model.task_covariance.to_numpy().tolist(),
    }


def describe(model: "FittedModel") -> None:
    from metabounds.tasks.model import coefficient_table

    print_text(
        f"{model.rows:,} rows of {model.tasks:,} tasks, {model.covariance} covariance, "
        f"{model.method.upper()} deviance {model.deviance:.4f}"
    )
    print_frame(coefficient_table(model))
    print_text(f"The noise has the standard deviation {model.noise_variance**0.5:.6g}.")
    if model.singular:
        print_text(
            "The fit is singular, on the boundary: in some direction the tasks differ no more "
            "than noise explains. It can still be used."
        )
