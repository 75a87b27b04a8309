"""What every step shares: a log, checked inputs, atomic outputs and their provenance."""

import json
import logging
import sys
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path
from typing import Any

from metabounds.files import replacing
from metabounds.steps.job import Job
from metabounds.steps.provenance import verified_digest, write_record

logger = logging.getLogger("metabounds")


def execute(description: dict[str, Any], inputs: list[Path], outputs: list[Path]) -> None:
    digests = {str(path): verified_digest(path) for path in inputs}
    with ExitStack() as stack:
        drafts = [stack.enter_context(replacing(path)) for path in outputs]
        step = import_module(f"metabounds.steps.{description['step']}")
        step.run(Job(description["settings"], inputs, drafts))
        for path, draft in zip(outputs, drafts, strict=True):
            write_record(path, draft, {**description, "inputs": digests})


def main(arguments: list[str]) -> int:
    description, log, *files = arguments
    divide = files.index("--to")
    inputs, outputs = list(map(Path, files[:divide])), list(map(Path, files[divide + 1 :]))

    # Progress goes to the log. Warnings and the cause of a failure reach the terminal too.
    terminal = logging.StreamHandler(sys.stderr)
    terminal.setLevel(logging.WARNING)
    terminal.setFormatter(logging.Formatter("%(message)s"))
    file = logging.FileHandler(log, "w", encoding="utf-8")
    logging.basicConfig(format="%(asctime)s %(message)s", handlers=[file, terminal])
    logging.captureWarnings(True)
    logger.setLevel(logging.INFO)

    logger.info("started %s", description)
    try:
        execute(json.loads(description), inputs, outputs)
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        logger.info("failed", exc_info=True)
        kind = "" if type(error) is ValueError else f"{type(error).__name__}: "
        failure = f"Could not make {outputs[0]}." if outputs else "Failed."
        logger.error("%s %s%s", failure, kind, error)
        return 1
    logger.info("finished")
    return 0
