import shlex
import sys
from pathlib import Path

# A checkout runs its own copy of the library, whichever one is installed.
sys.path.insert(0, str(Path(workflow.current_basedir.path).parent))

from metabounds.pipeline.config import ConfigError, load_config
from metabounds.pipeline.jobs import ENVIRONMENT, drawing, job, launcher, per_attempt
from metabounds.pipeline.recovery import damaged_results, release_stale_locks
from metabounds.project import ROOT

try:
    settings = load_config(ROOT / "config.yaml", config)
except ConfigError as error:
    sys.exit(str(error))

if workflow.is_main_process and workflow.modifier.is_main_snakefile():
    release_stale_locks()
    for message in damaged_results():
        logger.warning(message)

CAPTIONS = ROOT / "workflow" / "report"
LAUNCH = launcher(workflow)
SPACE_IN_PYTHON = (
    f"Snakemake cannot start cluster jobs with {sys.executable}, whose path has a space. "
    f"Run: ln -s {shlex.quote(sys.prefix)} LINK, then: LINK/bin/python -m snakemake ..."
)
ALL_CORES = 1024  # Snakemake lowers this to what there is, so that a timing runs alone


def reported(path, stem, category, kind):
    """Flag an output for the report, with the caption that it shares with its table or figure."""
    name = "_".join(part for part in Path(stem).parts if part != "{name}")
    caption = str(CAPTIONS / f"{name}.rst")
    return report(path, caption, category=category, labels={"result": stem, "kind": kind})


def figure(stem, category):
    return [f"figures/{stem}.pdf", reported(f"figures/{stem}.png", stem, category, "figure")]


def table(stem, category):
    return reported(f"results/tables/{stem}.csv", stem, category, "table")


report: str(CAPTIONS / "overview.rst")


onstart:
    if workflow.non_local_exec and " " in sys.executable:
        sys.exit(SPACE_IN_PYTHON)
    if notice := maml.notice(workflow):
        logger.warning(notice)
