"""The recipes of docs/architecture.md, followed in a copy of the checkout."""

import re

from workflow.project import Project

from metabounds.project import ROOT

ENTRY = "comparisons={a: {family: polynomials, learners: last_shot, k: 1, noise_sd: 1, runs: 1}}"


def test_the_recipes_work_as_written(tmp_path):
    project, page = Project.clone(tmp_path), (ROOT / "docs/architecture.md").read_text()
    for name, text in re.findall(r"```\w+\n# (\S+)\n(.*?)```", page, re.DOTALL):
        with (tmp_path / name).open("a") as file:
            file.write(f"\n{text}")
    project.run("figures/floor.pdf", "results/tables/comparisons/a.csv", "--config", ENTRY)
    figure, table = project.read("figures/floor.pdf", "results/tables/comparisons/a.csv")
    assert figure.startswith(b"%PDF")
    assert table.splitlines()[1].startswith(b"last_shot,False,50,20,1,")
