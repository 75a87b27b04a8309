"""`metabounds predict`"""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from metabounds.cli import options
from metabounds.cli.output import JsonFlag, draw_file, print_frame, print_json, print_text, records

MOST_PRINTED = 60


def predict(
    model: options.ModelPath,
    query: Annotated[Path, Option(metavar="FILE", help="The rows to predict.")],
    support: Annotated[
        Path | None, Option(metavar="FILE", help="The known rows of the new tasks, if any.")
    ] = None,
    level: options.Level = 0.9,
    output: options.TableOutput = None,
    coefficients: Annotated[
        Path | None, Option(metavar="FILE", help="Write the coefficients, likewise.")
    ] = None,
    plot: options.Plot = None,
    as_json: JsonFlag = False,
    encoding: options.Encoding = "utf-8",
    decimal: options.Decimal = None,
    sheet: options.Sheet = None,
) -> None:
    """Adapt to new tasks from a few rows of each, and predict others, with intervals."""
    from metabounds import tasks
    from metabounds.tasks.files.writing import write_user_table

    options.check_outputs([model, query, support], output, coefficients, plot=plot)
    fitted = tasks.FittedModel.load(model)
    columns = fitted.columns
    reading: dict[str, Any] = {"encoding": encoding, "decimal": decimal, "sheet": sheet}
    reading["optional_text"] = [columns.task]
    known = tasks.read_table(support, numbers=columns.numbers, **reading) if support else None
    asked = tasks.read_table(query, numbers=columns.inputs, **reading)
    result = tasks.predict(fitted, known, asked, level=level)
    rows = result.rows.reset_index()
    for path, table in (output, rows), (coefficients, result.coefficients):
        if path:
            write_user_table(table, path)
    if plot:
        shown = (
            rows.assign(x=asked[columns.inputs[0]].to_numpy()) if len(columns.inputs) == 1 else rows
        )
        draw_file(plot, predictions=shown, response=columns.response, inputs=columns.inputs)
    if as_json:
        tables = {"predictions": rows, "coefficients": result.coefficients, "tasks": result.tasks}
        print_json({"level": level} | {name: records(table) for name, table in tables.items()})
        return
    for name, table in ("Coefficients", result.coefficients), ("Predictions", rows):
        print_text(f"{name}, with {100 * level:g}% intervals:")
        print_frame(table.head(MOST_PRINTED))
        if len(table) > MOST_PRINTED:
            print_text(f"These are {MOST_PRINTED} of {len(table):,}. A file or --json takes all.")
