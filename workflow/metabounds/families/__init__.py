"""Families of tasks, and the least risk that any learner can reach on one."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
