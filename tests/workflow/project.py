"""A throwaway copy of the checkout, driven by real Snakemake."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from metabounds.project import ROOT

TINY = Path(__file__).with_name("tiny.yaml")
FIGURES = "figures/figure3.pdf", "figures/figure4.pdf"
TABLES = "results/tables/figure3.csv", "results/tables/figure4.csv"


class Project:
    def __init__(self, folder):
        self.folder = folder

    @classmethod
    def clone(cls, folder):
        for name in "workflow", "profiles", "envs":
            shutil.copytree(ROOT / name, folder / name, copy_function=shutil.copy)
        for name in "Snakefile", "config.yaml":
            shutil.copy(ROOT / name, folder)
        return cls(folder)

    def copy(self, folder):
        return Project(shutil.copytree(self.folder, folder))

    def start(self, *arguments, **options):
        return subprocess.Popen(
            [sys.executable, "-m", "snakemake", "--configfile", TINY, "--nocolor", *arguments],
            cwd=self.folder,
            env={name: value for name, value in os.environ.items() if name != "SNAKEMAKE_PROFILE"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **options,
        )

    def run(self, *arguments, fails=False, **options):
        process = self.start(*arguments, **options)
        output = process.communicate()[0]
        assert bool(process.returncode) == fails, output
        return output

    def due(self, *arguments):
        """The rule of each job that would run."""
        output = self.run("--dry-run", *(arguments or FIGURES))
        return sorted(re.findall(r"^(?:local)?rule (\w+):", output, re.MULTILINE))

    def edit(self, module, old, new):
        path = self.folder / "workflow" / "metabounds" / module
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def read(self, *names):
        return [(self.folder / name).read_bytes() for name in names]
