"""Check the source tasks' responses against their designs."""

from collections.abc import Iterable, Sequence

from numpy.typing import ArrayLike

from metabounds.arguments import Array, array


def response_columns(source_responses: Iterable[ArrayLike], sizes: Sequence[int]) -> list[Array]:
    responses = list(source_responses)
    if len(responses) != len(sizes):
        raise ValueError(
            f"There are {len(sizes)} source_designs but {len(responses)} source_responses. "
            "Give one array of each for every task."
        )
    return [
        array(f"source_responses[{task}]", response, sizes[task])[:, None]
        for task, response in enumerate(responses)
    ]
