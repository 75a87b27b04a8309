"""Equations 24-30 as the paper prints them, n-by-n inverses and all, in 60 digits."""

import mpmath
import numpy as np

mp = mpmath.mp.clone()
mp.dps = 60


def floats(matrix):
    return np.array(matrix.tolist(), dtype=float)


def solve(model, designs, responses, parameters, novel_design, novel_response, novel_parameter):
    d = len(novel_parameter)
    task, source, novel = map(mp.mpf, vars(model).values())
    if len(novel_design) == 0:  # a row of zeros says nothing
        novel_design, novel_response = np.zeros((1, d)), np.zeros(1)
    Xs, X = [mp.matrix(x.tolist()) for x in designs], mp.matrix(novel_design.tolist())
    weights = [x.T * (task * x * x.T + source * mp.eye(x.rows)) ** -1 for x in Xs]
    tau_covariance = sum((w * x for w, x in zip(weights, Xs, strict=True)), mp.zeros(d)) ** -1
    prior_precision = (task * mp.eye(d) + tau_covariance) ** -1
    covariance = (X.T * X / novel + prior_precision) ** -1

    def means(ys, y):
        terms = (w * y_i for w, y_i in zip(weights, ys, strict=True))
        tau_mean = tau_covariance * sum(terms, mp.zeros(d, 1))
        return tau_mean, covariance * (X.T * y / novel + prior_precision * tau_mean)

    tau_mean, mean = means([mp.matrix(y) for y in responses], mp.matrix(novel_response))
    # The estimate is linear in the responses: that gives its mean and its variance.
    theta = mp.matrix(novel_parameter)
    clean = [x * mp.matrix(parameter) for x, parameter in zip(Xs, parameters, strict=True)]
    bias = means(clean, X * theta)[1] - theta
    maps = [(covariance * prior_precision * tau_covariance * w, source) for w in weights]
    maps.append((covariance * X.T / novel, novel))
    return {
        "tau_mean": floats(tau_mean)[:, 0],
        "tau_covariance": floats(tau_covariance),
        "mean": floats(mean)[:, 0],
        "covariance": floats(covariance),
        "bias_squared": float(mp.norm(bias) ** 2),
        "variance": float(sum(noise * mp.mnorm(gain, "f") ** 2 for gain, noise in maps)),
        "bayes_risk": float(sum(covariance[i, i] for i in range(d))),
    }
