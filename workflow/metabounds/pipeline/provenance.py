"""The record beside each result: what made it, from what, and its checksum."""

import hashlib
import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from metabounds.files import replacing

FORMAT_VERSION = 1
LIBRARIES = (
    *("numpy", "scipy", "pandas", "statsmodels", "openpyxl", "matplotlib", "seaborn"),
    *("numba", "torch", "learn2learn"),
)


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def record_path(result: Path) -> Path:
    return result.parent / ".provenance" / f"{result.name}.json"


def verified_digest(path: Path) -> str:
    """Return the file's checksum, unless it differs from the one that its job recorded."""
    digest, record = file_digest(path), record_path(path)
    if record.exists() and digest not in record.read_text(encoding="utf-8"):
        raise ValueError(
            f"{path} is damaged: it is not the file that its job wrote. Delete it and run again."
        )
    return digest


def write_record(result: Path, draft: Path, job: Mapping[str, Any]) -> None:
    loaded = (name for name in LIBRARIES if name in sys.modules)
    versions = {name: str(sys.modules[name].__version__) for name in loaded}
    record = {
        "format_version": FORMAT_VERSION,
        "sha256": file_digest(draft),
        **job,
        "versions": {"python": sys.version.split()[0], **versions},
        "modules": sorted(name for name in sys.modules if name.split(".")[0] == "metabounds"),
    }
    record_path(result).parent.mkdir(exist_ok=True)
    with replacing(record_path(result)) as record_draft:
        record_draft.write_text(json.dumps(record, indent=1), encoding="utf-8")
