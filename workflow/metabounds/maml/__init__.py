"""Gradient-based meta-learning: a network, one training loop, and engines."""
