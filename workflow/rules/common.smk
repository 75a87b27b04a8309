import sys
from pathlib import Path

from metabounds.config.root import ConfigError, load_settings
from metabounds.dag.jobs import ENVIRONMENT, job, launcher, per_attempt
from metabounds.dag.linear import LinearBranch
from metabounds.dag.maml import MamlBranch
from metabounds.project import ROOT

try:
    settings = load_settings(ROOT / "config.yaml", config)
except ConfigError as error:
    sys.exit(str(error))

LAUNCH = launcher(workflow)
linear = LinearBranch(settings)
maml = MamlBranch(settings)


def reported(path, stem, category, kind):
    """Flag an output for the report, with the caption that it shares with its table or figure."""
    name = Path(stem).parts[0]
    caption = str(ROOT / "workflow" / "report" / f"{name}.rst")
    return report(path, caption, category=category, labels={"result": stem, "kind": kind})


def figure(stem, category):
    return [f"figures/{stem}.pdf", reported(f"figures/{stem}.png", stem, category, "figure")]


def table(stem, category):
    return reported(f"results/tables/{stem}.csv", stem, category, "table")


onstart:
    if notice := maml.notice(workflow):
        logger.warning(notice)
