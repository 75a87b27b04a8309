"""Rank formulas and learners by their errors on the same tasks, shots and rows."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from metabounds.tasks.backtesting.findings import FALSE_ALARM_RATE, at


def rank(scores: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """A row for each k and model, the best first. Standard errors are paired, over tasks."""
    errors = {name: table.set_index("shots", append=True).model for name, table in scores.items()}
    tables = []
    for k, squares in pd.concat(errors, axis=1, join="inner").groupby("shots"):
        rmse = np.sqrt(squares.mean(skipna=False)).sort_values(kind="stable")
        shares = squares[rmse.index] / (2 * rmse)  # each task's part in the root, to first order
        table = {
            "k": k,
            "rank": rmse.rank(method="min").astype("Int64"),
            "tasks": len(squares),
            "rmse": rmse,
            "rmse_standard_error": shares.sem(skipna=False),
            "gap": rmse - rmse.iloc[0],
            "gap_standard_error": shares.sub(shares.iloc[:, 0], axis=0).sem(skipna=False),
        }
        tables.append(pd.DataFrame(table).rename_axis("model").reset_index())
    if not tables:
        raise ValueError("No task could be scored by every model, so they cannot be ranked.")
    ranking = pd.concat(tables, ignore_index=True)
    return ranking[["k", *ranking.columns.drop("k")]]


def verdicts(ranking: pd.DataFrame) -> list[str]:
    """Who is best at which k, and whether the lead over the runner-up is beyond chance."""
    ranked = ranking.dropna(subset="rmse").groupby("k")
    best, second = ranked.nth(0).set_index("k"), ranked.nth(1).set_index("k")
    second = second.reindex(best.index)
    critical = stdtrit(best.tasks - 1, 1 - FALSE_ALARM_RATE / (2 * len(best)))
    clear, sentences = second.gap > critical * second.gap_standard_error, []
    for name in best.model.unique():
        wins = best.model == name
        lead = f"beyond chance {at(wins & clear)}" if (wins & clear).any() else "within chance"
        sentences.append(f"The least error {at(wins)} is that of {name}. Its lead is {lead}.")
    for name, rows in ranking[ranking.rmse.isna()].groupby("model"):
        failed = pd.Series(True, rows.k)
        sentences.append(
            f"{name} is not ranked {at(failed)}: a prediction was not a finite number."
        )
    return sentences
