"""What a step is given."""

from pathlib import Path
from typing import Any, NamedTuple


class Job(NamedTuple):
    """The outputs are drafts, which take their real names when the step has succeeded."""

    settings: dict[str, Any]
    inputs: list[Path]
    outputs: list[Path]

    def halves(self) -> list[tuple[Path, Path]]:
        """Pair the inputs of a rule that names two lists of one length."""
        middle = len(self.inputs) // 2
        return list(zip(self.inputs[:middle], self.inputs[middle:], strict=True))
