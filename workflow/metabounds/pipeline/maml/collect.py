"""Join JSON lists of rows into one table."""

import json
from pathlib import Path

import pandas as pd

from metabounds.pipeline.tables import write_result


def run(*, parts: list[Path], table: Path) -> None:
    rows = [row for path in parts for row in json.loads(path.read_bytes())]
    write_result(pd.DataFrame(rows), table)
