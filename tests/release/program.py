"""A program written against the first release. It must keep working, unchanged."""

import numpy as np
import pandas as pd

from metabounds import HierarchicalModel, bounds, tasks

rng = np.random.default_rng(0)
sources, novel = rng.normal(size=(6, 8, 3)), rng.normal(size=(5, 3))
model = HierarchicalModel(task_variance=0.1, source_noise_variance=0.2, novel_noise_variance=1.0)
setting = bounds.RegressionSetting.from_designs(model, sources, novel)
related = bounds.related_task_minimax(
    pooled_estimator_variance=0.1, novel_estimator_variance=1, radius=0.5
)

shop, price = np.repeat(list("abcdefgh"), 6), rng.uniform(1, 5, 48)
revenue = np.repeat(rng.normal(20, 4, 8), 6) + np.repeat(rng.normal(3, 1, 8), 6) * price
table = pd.DataFrame({"shop": shop, "price": price, "revenue": rng.normal(revenue)})
roles = {"task": "shop", "response": "revenue", "features": ["price"]}
fitted = tasks.fit(table, **roles, covariance="full", method="reml")
new = table.head(6).assign(shop="new")
prediction = tasks.predict(fitted, new[:2], new[2:], level=0.8)

RESULTS = {
    "bayes_risk": model.bayes_risk(sources, novel),
    "worst_case_risk": model.worst_case_risk(sources, novel, radius=2).upper,
    "risk": model.risk(sources, np.ones((6, 3)), novel, np.zeros(3)).total,
    "posterior": model.posterior(sources, sources[..., 0], novel, novel[:, 1]).mean[0],
    "theorem4": bounds.theorem4(members=64, k=2, max_kl_bits=0.5, delta=0.25),
    "theorem5": bounds.theorem5(setting),
    "theorem6": bounds.theorem6(setting),
    "related": related.upper,
    "deviance": fitted.deviance,
    "slope": fitted.mean["price"],
    "slope_variance": fitted.task_covariance.loc["price", "price"],
    "columns": len(fitted.columns.features) + len(fitted.columns.coefficients),
    "upper": prediction.rows.upper.iloc[0],
    "coefficient": prediction.coefficients.estimate.iloc[1],
    "backtest": tasks.backtest(table, **roles, shots=[2], order="price").table.rmse.iloc[0],
    "plan": tasks.plan(fitted, budget=2000, task_cost=5).forecasts.floor_rmse.max(),
}
