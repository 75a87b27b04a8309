"""Files that change while a build runs: a job's record names the code and inputs of its start."""

import sys
from collections.abc import Iterable, Mapping
from inspect import getattr_static
from pathlib import Path
from typing import Any

from metabounds.pipeline.provenance import file_digest, own_modules
from metabounds.project import PACKAGE, RESOURCES

OWN_RESOURCE = "metabounds:"


def portable_name(path: Path) -> str:
    """A name that stays the same when the project is moved."""
    if path.is_relative_to(RESOURCES):
        return f"{OWN_RESOURCE}{path.relative_to(RESOURCES)}"
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def located(name: str) -> Path:
    own = name.startswith(OWN_RESOURCE)
    return RESOURCES / name.removeprefix(OWN_RESOURCE) if own else Path(name)


def changed_at(path: Path) -> int:
    """By the file system's clock. No program can set this date back."""
    return path.stat().st_ctime_ns


def changed_since(moment: int, paths: Iterable[Path]) -> list[Path]:
    return [path for path in paths if changed_at(path) >= moment]


def users_code() -> list[Path]:
    """The loaded modules that are neither installed nor ours, such as a learner's."""
    files = [getattr_static(module, "__file__", None) for module in list(sys.modules.values())]
    known = tuple(f"{folder}/" for folder in (sys.prefix, sys.base_prefix, PACKAGE))
    paths = [Path(file) for file in files if isinstance(file, str) and not file.startswith(known)]
    return list(filter(Path.is_file, paths))


def doubtful_files(
    description: Mapping[str, Any], inputs: Mapping[str, str], run_began: int, job_began: int
) -> list[Path]:
    """Raise if a file differs now. Return those that may have differed when the job read them."""
    code = [Path(file) for name in own_modules() if (file := sys.modules[name].__file__)]
    read = {located(name): digest for name, digest in description["reads"].items()}
    given = {Path(name): digest for name, digest in inputs.items()}

    suspects = changed_since(run_began, read) + changed_since(job_began, given)
    edited = [path for path in suspects if file_digest(path) != (read | given)[path]]
    if saved := changed_since(run_began, code):
        from metabounds.pipeline.digest import step_digest

        if step_digest(description["step"], *description["imports"]) != description["code"]:
            edited += saved
    if edited:
        raise ValueError(f"{edited[0]} was edited during the build. Run Snakemake again.")
    return changed_since(job_began, [*code, *read, *given]) + changed_since(run_began, users_code())
