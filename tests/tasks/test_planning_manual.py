import re
import shlex
import subprocess
import sys

import pandas as pd
import pytest
from typer.testing import CliRunner

from metabounds.cli import app
from metabounds.project import ROOT

PAGE = (ROOT / "docs" / "planning.md").read_text()


def test_the_manual_runs_and_prints_what_it_shows(tmp_path, monkeypatch):
    pytest.importorskip("sklearn")
    monkeypatch.chdir(tmp_path)
    names, printed = {}, ""
    for language, block in re.findall(r"```(\w+)\n(.*?)```", PAGE, re.DOTALL):
        if language == "python":
            exec(block, names)
        elif language == "yaml":
            (tmp_path / "mine.yaml").write_text(block)
        elif language == "text":
            assert " ".join(block.split()) in " ".join(printed.split())
        for program, *words in map(shlex.split, block.splitlines()) if language == "sh" else ():
            if program == "snakemake":
                own = ["--snakefile", ROOT / "Snakefile", "--cores", "1"]
                subprocess.run([sys.executable, "-m", program, *words, *own], check=True)
            else:
                result = CliRunner().invoke(app, words, catch_exceptions=False)
                assert result.exit_code == 0
                printed += result.stdout
    picked = pd.read_csv("picked.csv")
    assert picked.Time.tolist() == names["design"].rows.Time.tolist()
    pd.testing.assert_frame_equal(pd.read_csv("results/tables/datasets/pigs/design.csv"), picked)
    assert len(names["scores"]) == 5
