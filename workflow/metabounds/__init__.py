"""Estimation error in meta-learning: exact risks, bounds and experiments."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from metabounds.linear.model import HierarchicalModel

__all__ = ["HierarchicalModel"]

# Exports load on first use, so that a MAML job does not depend on the linear code.
_HOMES = {"HierarchicalModel": "metabounds.linear.model"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'metabounds' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
