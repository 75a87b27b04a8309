"""Learners: anything with `fit` and `predict`."""
