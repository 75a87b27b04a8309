"""The record beside each result: what made it, from what, and its checksum."""

import hashlib
import json
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from metabounds.files import replacing

FORMAT_VERSION = 1
LIBRARIES = (
    *("numpy", "scipy", "pandas", "statsmodels", "openpyxl", "matplotlib", "seaborn"),
    *("numba", "llvmlite", "torch", "learn2learn", "jax", "formulaic", "sklearn"),
)

Record = dict[str, Any]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def joint_digest(*parts: str | None) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def signature(description: str, named_files: Iterable[str]) -> str:
    """Identifies a job: its settings, its code, and which file goes to which argument."""
    return joint_digest(description, *named_files)


def recipe(signature: str | None, ingredients: Iterable[str | None]) -> str:
    """Identifies a job and all before it, so that a result can be judged without its inputs.

    An ingredient is the recipe of a built input, or the checksum of any other.
    """
    return joint_digest(signature, *ingredients)


def record_path(result: Path) -> Path:
    return result.parent / ".provenance" / f"{result.name}.json"


def read_record(result: Path) -> Record:
    """Empty if there is none that can be read."""
    try:
        record = json.loads(record_path(result).read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return {}
    return record if isinstance(record, dict) else {}


def verified_digest(path: Path) -> str:
    """Return the file's checksum, unless it differs from the one that its job recorded."""
    digest = file_digest(path)
    if read_record(path).get("sha256", digest) != digest:
        raise ValueError(
            f"{path} is damaged: it is not the file that its job wrote. Run Snakemake again."
        )
    return digest


def own_modules() -> list[str]:
    return sorted(name for name in sys.modules if name.split(".")[0] == "metabounds")


def write_record(result: Path, sha256: str, job: Mapping[str, Any]) -> None:
    loaded = (name for name in LIBRARIES if name in sys.modules)
    versions = {name: str(sys.modules[name].__version__) for name in loaded}
    record = {
        "format_version": FORMAT_VERSION,
        "sha256": sha256,
        **job,
        "versions": {"python": sys.version.split()[0], **versions},
        "modules": own_modules(),
    }
    record_path(result).parent.mkdir(exist_ok=True)
    with replacing(record_path(result)) as record_draft:
        record_draft.write_text(json.dumps(record, indent=1), encoding="utf-8")
