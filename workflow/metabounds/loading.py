"""Build a learner or a family from its name: ours, FILE.py:Class, or MODULE:Class."""

import hashlib
import re
import sys
from collections.abc import Mapping
from difflib import get_close_matches
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any, Literal

from metabounds.failures import blamed

Kind = Literal["learner", "family"]
PACKAGES = {"learner": "metabounds.learners", "family": "metabounds.families"}


def shipped(kind: Kind) -> dict[str, str]:
    """The name of each of our classes, by its spelling in a config: MetaSgd is meta_sgd."""
    names = import_module(PACKAGES[kind]).__all__
    return {re.sub(r"(?<!^)(?=[A-Z])", "_", name).lower(): name for name in names}


def import_file(file: Path) -> ModuleType:
    """Import a file that may import its neighbours, under a name that hides no other module."""
    if not file.is_file():
        raise ValueError(f"there is no file {file}")
    name = f"{file.stem}_{hashlib.sha256(bytes(file.resolve())).hexdigest()[:8]}"
    if name not in sys.modules:
        sys.path.append(str(file.resolve().parent))
        spec: Any = spec_from_file_location(name, file)
        sys.modules[name] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
    return sys.modules[name]


def home(kind: Kind, name: str) -> tuple[ModuleType, str]:
    """The module that `name` points to, and the class's name in it. This runs that module."""
    place, _, attribute = name.rpartition(":")
    if not place:
        known = shipped(kind)
        if name not in known:
            near = get_close_matches(name.lower(), known, n=1)
            remedy = f"Did you mean {near[0]}?" if near else f"Ours are {', '.join(known)}."
            raise ValueError(f"There is no {kind} {name!r}. {remedy} Name your own FILE.py:Class.")
        place, attribute = PACKAGES[kind], known[name]
    with blamed(f"Could not load the {kind} {name}"):
        module = import_file(Path(place)) if place.endswith(".py") else import_module(place)
        if not hasattr(module, attribute):
            raise ValueError(f"{place} defines no {attribute}")
        return module, attribute


def find(kind: Kind, name: str) -> Any:
    return getattr(*home(kind, name))


def build(kind: Kind, name: str, options: Mapping[str, Any] | None = None) -> Any:
    found = find(kind, name)
    with blamed(f"Could not make the {kind} {name}"):
        return found(**(options or {}))
