"""The two params of every rule: how to start a step, and what the job depends on."""

import json
import sys
from collections.abc import Callable, Mapping
from typing import Any

from metabounds.dag.digest import code_digest
from metabounds.maml.engine import ENGINE_MODULES
from metabounds.project import PACKAGE, ROOT
from metabounds.steps.provenance import file_digest

Slice = Mapping[str, Any]

ENVIRONMENT = ROOT / "envs" / "environment.yaml"


def launcher(workflow: Any) -> Callable[..., list[str]]:
    """Snakemake does not track a param that takes `input`, so moving a project reruns nothing."""
    methods = {method.name for method in workflow.deployment_settings.deployment_method}
    python = "python" if "CONDA" in methods else sys.executable
    return lambda wildcards, input: [python, "-P", str(PACKAGE / "steps" / "launch.py")]


def step_modules(step: str, settings: Slice) -> list[str]:
    """The step itself, and what it imports by a name in its settings."""
    modules = ["metabounds.steps.launch", f"metabounds.steps.{step}"]
    if "plot" in settings:
        modules.append(f"metabounds.plots.{settings['plot']}")
    engines = [settings["engine"]] if "engine" in settings else settings.get("engines", [])
    return modules + [ENGINE_MODULES[engine] for engine in engines]


def job(
    step: str, select: Callable[[Any], Slice] | None = None, **constants: Any
) -> Callable[[Any], str]:
    """Describe a job as JSON. Snakemake reruns it when this text changes.

    `select` maps the wildcards to the job's slice of the config.
    """

    def describe(wildcards: Any) -> str:
        settings = {**constants, **(select(wildcards) if select else {})}
        description = {"step": step, "code": code_digest(*step_modules(step, settings))}
        if "resource" in settings:
            description["resource"] = file_digest(ROOT / settings["resource"])
        return json.dumps({**description, "settings": settings}, sort_keys=True)

    return describe


def per_attempt(amount: int) -> Callable[..., int]:
    """A resource that doubles on each retry."""
    return lambda wildcards, attempt: amount * 2 ** (attempt - 1)
