"""Compile the kernel once for each version of its source, however many jobs start at once."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from filelock import FileLock
from numba.core.caching import FunctionCache
from platformdirs import user_cache_path


class LeanCache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba would first import all that its compiler needs, which is half of a job's start-up.
        return self._load_overload(signature, context)


def cached(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile `function` on its first call, or load it from the user's cache directory."""
    dispatcher: Any = numba.njit(_nrt=False)(function)

    def call(*arguments: Any) -> Any:
        if not dispatcher.signatures:
            load(dispatcher, tuple(map(numba.typeof, arguments)))
        return dispatcher(*arguments)

    return call


def load(dispatcher: Any, signature: tuple[Any, ...]) -> None:
    # numba watches only the file of the function itself, so the folder's name covers the rest.
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    folder = user_cache_path("metabounds") / f"kernel-{hashlib.sha256(sources).hexdigest()[:16]}"
    config: Any = numba.config
    usual_folder, config.CACHE_DIR = config.CACHE_DIR, str(folder)
    dispatcher._cache = LeanCache(dispatcher.py_func)
    config.CACHE_DIR = usual_folder
    with FileLock(folder / "lock"):
        dispatcher.compile(signature)
