"""Estimation error in meta-learning: exact risks, bounds and experiments."""

import lazy_loader

# The stub beside this file lists the exports. Each loads on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
