"""`metabounds backtest`"""

from typing import Annotated

from typer import Option

from metabounds.cli import options
from metabounds.cli.output import JsonFlag, draw_file, print_json, print_table, print_text, records
from metabounds.tasks.spec import ModelSpec

TITLES = {
    "rmse": "error",
    "forecast_rmse": "forecast",
    "pooled_rmse": "pooled",
    "per_task_rmse": "per task",
    "coverage": "coverage",
}


def with_error(value: float, error: float) -> str:
    return f"{value:.4g} ± {float(f'{error:.2g}'):g}" if value >= 0 else ""


@options.model_flags
def backtest(
    data: options.Data,
    spec: ModelSpec,
    shots: Annotated[
        list[str] | None, Option(metavar="0,2,5", help="Values of k. The default suits the data.")
    ] = None,
    order: Annotated[
        str | None, Option(metavar="COL", help="Adapt on the first rows by this column.")
    ] = None,
    level: options.Level = 0.9,
    seed: Annotated[int, Option(help="For the random choice of rows.")] = 0,
    output: options.TableOutput = None,
    plot: options.Plot = None,
    as_json: JsonFlag = False,
    encoding: options.Encoding = "utf-8",
    decimal: options.Decimal = None,
    sheet: options.Sheet = None,
) -> None:
    """Leave each task out, adapt on k of its rows, and measure the error on the rest."""
    from metabounds import tasks
    from metabounds.tasks.dataset import Columns
    from metabounds.tasks.files.writing import write_user_table

    options.check_outputs([data], output, plot=plot)
    if not all(map(str.isdecimal, options.split(shots))):
        raise ValueError("--shots takes whole numbers, such as 0,2,5.")
    columns = Columns.of(spec)
    text = [spec.task, order] if order else [spec.task]
    result = tasks.backtest(
        tasks.read_table(
            data,
            numbers=columns.numbers,
            text=text,
            encoding=encoding,
            decimal=decimal,
            sheet=sheet,
        ),
        **spec.keywords(),
        shots=list(map(int, options.split(shots))) or None,
        order=order,
        level=level,
        seed=seed,
    )
    if output:
        write_user_table(result.table, output)
    if plot:
        draw_file(plot, backtest=result.table, response=columns.response)
    if as_json:
        print_json({"table": records(result.table), "findings": result.findings})
        return
    print_text(
        f"Root mean squared errors of {columns.response} on unseen tasks, and coverage of "
        f"{100 * level:g}% intervals, ± standard errors over tasks:"
    )
    rows = [
        [row["k"], row["tasks"], *(with_error(row[c], row[f"{c}_standard_error"]) for c in TITLES)]
        for row in result.table.to_dict("records")
    ]
    print_table(["k", "tasks", *TITLES.values()], rows)
    for sentence in result.findings:
        print_text(sentence)
