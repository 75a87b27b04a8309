"""Split tasks into k shots and the rows that are left to predict."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from metabounds.arguments import Array
from metabounds.tasks.dataset import Codes, Flags


class Split(NamedTuple):
    """An episode is one task in one order of its rows. Only those with over k rows take part."""

    support: Codes  # (episodes, k) row numbers
    query: Codes  # the numbers of all their other rows
    episodes: Codes  # the episode of each query row


def splits(codes: Codes, orders: Array, shots: Sequence[int]) -> Iterator[Split]:
    """Each row of `orders` has a key for each row of the table. The least keys are the shots."""
    # One episode after another, each with its rows in order.
    rows = np.concatenate([np.lexsort((keys, codes)) for keys in orders])
    sizes = np.tile(np.bincount(codes), len(orders))
    starts = np.cumsum(sizes) - sizes
    rank_in_episode = np.arange(len(rows)) - np.repeat(starts, sizes)
    for k in shots:
        if (long_enough := sizes > k).any():
            yield Split(
                support=rows[starts[long_enough, None] + np.arange(k)],
                query=rows[rank_in_episode >= k],
                episodes=np.repeat(np.arange(long_enough.sum()), sizes[long_enough] - k),
            )


def orders_of(ranks: Array | None, held: Flags, repeats: int, rng: np.random.Generator) -> Array:
    """Keys for the `held` rows: the table's own order once, or else `repeats` random ones."""
    return rng.random((repeats, held.sum())) if ranks is None else ranks[None, held]
