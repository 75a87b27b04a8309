"""`metabounds bounds`"""

from itertools import groupby
from typing import Annotated

from typer import Option

from metabounds.cli.output import JsonFlag, print_json, print_table

MOST = 10**12
Range = tuple[float, float]
RANGE = "The smallest and the largest singular value of X / sqrt(rows)."


def bounds(
    d: Annotated[int, Option("--dimension", "-d", min=1, max=10**6, help="Coefficients.")],
    M: Annotated[int, Option("--tasks", "-M", min=0, max=MOST, help="Source tasks.")],
    n: Annotated[int, Option("--points", "-n", min=0, max=MOST, help="Points of each.")],
    k: Annotated[int, Option("--shots", "-k", min=0, max=MOST, help="Points of the novel task.")],
    task_variance: Annotated[float, Option(help="Of a coefficient, between tasks.")] = 0.1,
    source_noise_variance: Annotated[float, Option(help="Of a source response.")] = 1.0,
    novel_noise_variance: Annotated[float, Option(help="Of a novel response.")] = 1.0,
    source_singular_values: Annotated[Range, Option(metavar="LOW HIGH", help=RANGE)] = (1.0, 1.0),
    novel_singular_values: Annotated[Range, Option(metavar="LOW HIGH", help=RANGE)] = (1.0, 1.0),
    task_distance: Annotated[
        float | None, Option(help="Add the minimax risk of tasks within this distance.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Print the bounds on E|estimate - theta|^2 for a novel linear regression."""
    from metabounds.bounds import RegressionSetting
    from metabounds.bounds.overview import Overview
    from metabounds.linear.model import HierarchicalModel

    scales = task_variance, source_noise_variance, novel_noise_variance, task_distance
    for value in filter(None, [*scales, *source_singular_values, *novel_singular_values]):
        if not 1e-20 <= value <= 1e20:
            raise ValueError(f"{value:g} is out of range. Give values from 1e-20 to 1e20.")
    setting = RegressionSetting(
        model=HierarchicalModel(task_variance, source_noise_variance, novel_noise_variance),
        d=d,
        M=M,
        n=n,
        k=k,
        source_singular_values=source_singular_values,
        novel_singular_values=novel_singular_values,
    )
    entries = Overview(setting).entries(task_distance)
    if as_json:
        reasons = {entry.key: entry.reason for entry in entries if entry.reason}
        print_json({entry.key: entry.value for entry in entries} | {"outside_assumptions": reasons})
        return
    rows = [
        ["" if index else problem, entry.description, entry.reason or entry.value]
        for problem, group in groupby(entries, lambda entry: entry.problem)
        for index, entry in enumerate(group)
    ]
    print_table(["Problem", "Quantity", "Risk"], rows)
