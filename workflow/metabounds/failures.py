"""One line for a failure in code that a user wrote."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def blamed(culprit: str) -> Iterator[None]:
    """Turn any error into a ValueError that starts with `culprit`, and keeps its cause."""
    try:
        yield
    except (Exception, SystemExit) as error:
        kind = "" if type(error) is ValueError else type(error).__name__
        cause = ": ".join(filter(None, [kind, " ".join(str(error).split())]))
        raise ValueError(f"{culprit}: {cause:.500}") from error
