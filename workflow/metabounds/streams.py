"""Random streams that depend on what is drawn, never on the order of the jobs."""

import hashlib
import json

import numpy as np


def stream(seed: int, *identity: str | int) -> np.random.Generator:
    """Return the generator that belongs to `identity` under the root `seed`."""
    key = hashlib.sha256(json.dumps(identity).encode()).digest()
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=[int.from_bytes(key)]))
